# The independence tests that pcalg's fci calls, each as (x, y, given, statistic) -> p-value.
# They are written plainly, because they are the reference that the compiled searches must equal.

# Fisher's z where rows count for less than one, through gaps or by being redrawn. statistic$n[x, y]
# is the pair's effective number of rows. A test with no degree of freedom left has p = 1.
fisher_z_by_pair <- function(x, y, given, statistic) {
  rows <- max(statistic$n[x, y], length(given) + 3)
  pcalg::gaussCItest(x, y, given, list(C = statistic$C, n = rows))
}

# The degenerate Gaussian test (Andrews, Ramsey and Cooper, 2019): Wilks' lambda, with Bartlett's
# approximation. statistic$owner names the variable that each row of statistic$C belongs to.
# Rare levels multiply the statistic's variance by statistic$dispersion[x, y]. The p-value is then
# that of a scaled chi-squared with this variance, where that is the larger.
mixed_test <- function(x, y, given, statistic) {
  width <- function(variables) sum(statistic$owner %in% variables)
  log_volume <- function(variables) {
    kept <- statistic$owner %in% variables
    determinant(statistic$C[kept, kept, drop = FALSE])$modulus[[1L]]
  }
  log_ratio <- log_volume(c(x, given)) + log_volume(c(y, given)) -
    log_volume(c(x, y, given)) - log_volume(given)
  rows <- statistic$n[x, y] - 1 - width(given) - (width(x) + width(y) + 1) / 2
  scales <- c(1, statistic$dispersion[x, y])
  degrees <- width(x) * width(y)
  max(stats::pchisq(max(rows, 0) * log_ratio / scales, degrees / scales, lower.tail = FALSE))
}

# G-squared, in place of pcalg 2.7-12's disCItest, which gives p = 1 for any set of five or more.
# statistic$codes holds the distinct rows, with levels from 0 and -1 for a gap, and
# statistic$weights how often each occurs. With under ten rows for each degree of freedom the test
# is not run, and the answer is statistic$untested. pcalg_bridge/independence/g_squared.py gives the
# reasons for what changes with statistic$redrawn.
g_squared_test <- function(x, y, given, statistic) {
  levels <- statistic$levels
  degrees <- (levels[x] - 1) * (levels[y] - 1) * prod(levels[given])
  if (10 * degrees > sum(statistic$weights)) return(statistic$untested)
  codes <- statistic$codes[, c(x, y, given), drop = FALSE]
  whole <- rowSums(codes < 0) == 0
  weights <- as.numeric(statistic$weights[whole])
  rows <- sum(weights)
  forgiven <- if (statistic$redrawn) 3 * sqrt(rows) else 0
  if (10 * degrees > rows + forgiven) return(statistic$untested)
  # For each row, how many rows agree with it on these of (x, y, given).
  alike <- function(places) {
    radix <- cumprod(c(1, levels[c(x, y, given)][places]))[seq_along(places)]
    cell <- as.vector(codes[whole, places, drop = FALSE] %*% radix)
    rowsum(weights, cell, reorder = FALSE)[match(cell, unique(cell))]
  }
  strata <- 2L + seq_along(given)
  ratio <- alike(c(1L, 2L, strata)) * alike(strata) / (alike(c(1L, strata)) * alike(c(2L, strata)))
  g_squared <- 2 * sum(weights * log(ratio))
  if (statistic$redrawn) {
    williams <- 1 + (levels[x] + 1) * (levels[y] + 1) * prod(levels[given]) / (6 * rows)
    g_squared <- g_squared / (2 * williams)
  }
  stats::pchisq(g_squared, degrees, lower.tail = FALSE)
}

# `test` is a function, or the name of one above or in pcalg.
find_test <- function(test) {
  if (is.function(test)) return(test)
  if (test %in% getNamespaceExports("pcalg")) getExportedValue("pcalg", test) else get(test)
}

# The p-value of each row (x, y) of `pairs`. `sets` has a row (pair, member) for each member.
p_values <- function(statistic, test, pairs, sets) {
  test <- find_test(test)
  given <- split(sets[, 2L], factor(sets[, 1L], seq_len(nrow(pairs))))
  vapply(seq_along(given), function(k) test(pairs[k, 1L], pairs[k, 2L], given[[k]], statistic), 0)
}
