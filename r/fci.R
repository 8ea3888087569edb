# pcalg::fci with the three additions of Roumpelaki et al. (2016). Needs guard.R and
# independence.R.
#
# pcalg's own function runs, in an environment where three of the functions it calls name the
# wrappers below. With stock options the wrappers only take notes.

# The options and notes of the fit in progress.
fci_state <- new.env()

# pcalg's codes for triples, as a matrix with a row (a, b, c) for each.
decode_triples <- function(codes, p) {
  rest <- as.numeric(codes) - (1 + p + p * p)
  cbind(rest %/% (p * p), rest %/% p %% p, rest %% p) + 1
}

# Up to pcalg 2.7-6, fci oriented colliders conservatively before it computed Possible-D-SEP.
# nolint start: object_name_linter. These argument names are pcalg's.
pdsep_wrapper <- function(skel, suffStat, indepTest, sepset, alpha, unfVect, ...) {
  fit <- fci_state$fit
  fit$removed_by <- sepset
  if (fit$pdsep_colliders == "conservative") {
    skeleton <- methods::new("pcAlgo", graph = skel, sepset = sepset)
    votes <- pcalg::pc.cons.intern(skeleton, suffStat, indepTest, alpha, version.unf = c(1, 1))
    sepset <- votes$sk@sepset
    unfVect <- votes$unfTripl
  }
  result <- pcalg::pdsep(
    skel, suffStat, indepTest, sepset = sepset, alpha = alpha, unfVect = unfVect, ...
  )
  removed <- which(methods::as(skel, "matrix") != 0 & !result$G, arr.ind = TRUE)
  for (k in seq_len(nrow(removed))) {
    fit$removed_by[[removed[k, ]]] <- result$sepset[[removed[k, ]]]
  }
  result
}

# Counts the separating sets of a and c that hold b, and those that do not.
triple_wrapper <- function(a, b, c, ..., indepTest, alpha) {
  counts <- integer(2L)
  counting_test <- function(x, y, given, statistic) {
    p_value <- indepTest(x, y, given, statistic)
    if (p_value >= alpha) counts <<- counts + base::c(b %in% given, !b %in% given)
    p_value
  }
  decided <- pcalg::checkTriple(a, b, c, ..., indepTest = counting_test, alpha = alpha)
  fit <- fci_state$fit
  fit$votes[[length(fit$votes) + 1L]] <- base::c(a, b, c, counts)
  decided
}

counted_votes <- pcalg_with("pc.cons.intern", list(checkTriple = triple_wrapper))

# A triple with a tied vote becomes a non-collider: its middle joins the separating set.
votes_wrapper <- function(sk, ..., maj.rule) {
  assign("votes", list(), fci_state$fit)
  votes <- counted_votes(sk, ..., maj.rule = maj.rule)
  if (maj.rule && fci_state$fit$ties == "noncollider") {
    tied <- decode_triples(votes$unfTripl, length(sk@sepset))
    for (k in seq_len(nrow(tied))) {
      ends <- tied[k, c(1L, 3L)]
      votes$sk@sepset[[ends]] <- union(votes$sk@sepset[[ends]], tied[k, 2L])
    }
    votes$unfTripl <- numeric()
  }
  votes
}

orientation_wrapper <- function(pag, sepset, rules, unfVect, ...) {
  fit <- fci_state$fit
  fit$ambiguous <- decode_triples(unfVect, nrow(pag))
  orient_pag(pag, sepset, rules, unfVect, fit$prevent_cycles, fit$knowledge, ...)
}
# nolint end

wrapped_fci <- pcalg_with(
  "fci",
  list(pdsep = pdsep_wrapper, pc.cons.intern = votes_wrapper, udag2pag = orientation_wrapper)
)

# pcalg's list of lists of sets, as a matrix with a row (x, y, member) for each member.
set_members <- function(sepset) {
  p <- length(sepset)
  sets <- unlist(sepset, recursive = FALSE)
  pair <- rep(seq_along(sets) - 1L, lengths(sets))
  cbind(pair %/% p + 1L, pair %% p + 1L, as.integer(unlist(sets)))
}

# The votes repeat a pair's tests for each of its common neighbours, and our own tests cost
# far more than looking it up. Arguments keep their order, so each p-value is pcalg's to the bit.
remembering <- function(test) {
  force(test)
  known <- new.env()
  function(x, y, given, statistic) {
    key <- paste(c(x, y, given), collapse = " ")
    if (is.null(known[[key]])) assign(key, test(x, y, given, statistic), envir = known)
    known[[key]]
  }
}

# As find_test, for the length of one fit.
fit_test <- function(test) {
  costly <- is.character(test) && test %in% c("g_squared_test", "mixed_test")
  if (costly) remembering(find_test(test)) else find_test(test)
}

# A set that holds a variable later than both x and y separates nothing. Stages below 0 are none.
# A pair that randomisation leaves unlinked needs no set but the empty one.
with_knowledge <- function(test, stage, unlinked) {
  force(test)
  function(x, y, given, statistic) {
    too_late <- min(stage[c(x, y)]) >= 0L && any(stage[given] > max(stage[c(x, y)]))
    needless <- unlinked[x, y] && length(given) > 0L
    if (too_late || needless) 0 else test(x, y, given, statistic)
  }
}

# `test` is as in find_test. `knowledge` is as in orient_pag, and also has the `required`,
# `unlinked` and `stage` of Python's Constraints.
fit_fci <- function(statistic, test, p, variant = "ifci", alpha = 0.05, prevent_cycles = FALSE,
                    ties = "ambiguous", pdsep_colliders = "plain", max_set_size = Inf,
                    max_pdsep_size = Inf, selection_bias = FALSE, knowledge = NULL) {
  outer_fit <- fci_state$fit  # A test may itself run FCI.
  on.exit(fci_state$fit <- outer_fit)
  fit <- fci_state$fit <- list2env(list(
    prevent_cycles = prevent_cycles, ties = ties, pdsep_colliders = pdsep_colliders,
    knowledge = knowledge
  ))
  test <- fit_test(test)
  if (!is.null(knowledge)) test <- with_knowledge(test, knowledge$stage, knowledge$unlinked)
  required <- if (!is.null(knowledge)) knowledge$required | t(knowledge$required)
  result <- wrapped_fci(
    statistic, test, alpha, p = as.integer(p),
    skel.method = if (variant == "fci") "original" else "stable",
    conservative = variant == "cfci", maj.rule = variant == "mfci",
    m.max = max_set_size, pdsep.max = max_pdsep_size, selectionBias = selection_bias,
    fixedEdges = required, fixedGaps = knowledge$unlinked
  )
  voted <- variant %in% c("cfci", "mfci")
  if (is.null(fit$removed_by) || is.null(fit$ambiguous) || is.null(fit$votes) == voted) {
    stop("this version of pcalg bypasses the wrappers of pcalg-bridge; install pcalg 2.7-12")
  }
  list(
    amat = result@amat, ambiguous = fit$ambiguous, sepsets = set_members(result@sepset),
    removed_by = set_members(fit$removed_by), p_values = pmax(result@pMax, t(result@pMax)),
    votes = matrix(as.integer(unlist(fit$votes)), ncol = 5L, byrow = TRUE)
  )
}
