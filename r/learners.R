# pcalg's other learners, with their stock settings and no selection bias. Needs fci.R.

# pcalg 2.7-12 leaves nodes out of a long discriminating path. rfci can then "delete" an edge that
# is not there, find the same path, and so on without end. Only where a round changes nothing, so
# that it would never stop, the path counts as checked.
edges_wrapper <- function(..., apag, sepset) {
  check_edges <- utils::getFromNamespace("checkEdges", "pcalg")
  checked <- check_edges(..., apag = apag, sepset = sepset)
  if (identical(checked$apag, apag) && identical(checked$sepset, sepset)) checked$deleted <- FALSE
  checked
}

wrapped_rfci <- pcalg_with(
  "rfci", list(udag2apag = pcalg_with("udag2apag", list(checkEdges = edges_wrapper)))
)

# The amat.pag that `learner` finds. `test` is as in find_test. fciPlus takes no cap.
fit_learner <- function(learner, statistic, test, p, alpha, max_set_size) {
  test <- fit_test(test)
  p <- as.integer(p)
  if (learner == "rfci") {
    rules <- !seq_len(10L) %in% 5:7
    return(wrapped_rfci(statistic, test, alpha, p = p, m.max = max_set_size, rules = rules)@amat)
  }
  if (learner == "fci+") {
    utils::capture.output(  # It prints some of its steps regardless.
      fit <- pcalg::fciPlus(statistic, test, alpha, p = p, verbose = FALSE, selectionBias = FALSE)
    )
    return(fit@amat)
  }
  fit <- pcalg::pc(statistic, test, alpha, p = p, m.max = max_set_size)
  steps <- methods::as(fit@graph, "matrix") != 0
  directed <- steps & !t(steps)
  # A CPDAG's undirected edge is undecided, so it gets two circles.
  (steps & t(steps)) + arrowhead * directed + tail_mark * t(directed)
}
