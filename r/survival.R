# Cox models, by the survival package. `strata` and `clusters` number the rows' groups.

# The first `own` columns of `x` are the exposure's. A column that repeats others gets NA.
cox_fit <- function(x, own, time, event, weights, groups, clusters = NULL) {
  strata <- survival::strata # nolint: object_usage_linter. coxph knows it only by this name.
  is_matched <- any(groups != groups[1])
  # It warns of a rare level without events, whose slope is infinite and harms no other.
  fit <- suppressWarnings(survival::coxph(
    survival::Surv(time, event) ~ x + strata(groups),
    weights = weights, cluster = clusters, x = TRUE,
    ties = if (is_matched && is.null(clusters)) "exact" else "efron"
  ))
  slopes <- unname(stats::coef(fit))
  proportional <- NA_real_
  if (!is_matched && !anyNA(slopes[seq_len(own)])) {
    tests <- tryCatch(survival::cox.zph(fit, terms = FALSE)$table, error = function(e) NULL)
    if (!is.null(tests)) proportional <- min(1, own * min(tests[seq_len(own), "p"]))
  }
  list(slopes = slopes, errors = sqrt(diag(fit$var)), proportional = proportional)
}

# The slope of column `place` in a fit of each set of columns, which is a row of `held`.
cox_refits <- function(x, held, place, time, event, weights, groups, ...) {
  apply(held != 0, 1, function(columns) {
    suppressWarnings(survival::coxph.fit(
      x[, columns, drop = FALSE], survival::Surv(time, event), groups, NULL, NULL,
      survival::coxph.control(), weights, "efron", NULL,
      resid = FALSE
    ))$coefficients[[place]]
  })
}
