# pcalg's other learners, with their stock settings and no selection bias. Needs fci.R.

# The amat.pag that `learner` finds. `test` is as in find_test. fciPlus takes no cap.
fit_learner <- function(learner, statistic, test, p, alpha, max_set_size) {
  test <- fit_test(test)
  p <- as.integer(p)
  if (learner == "rfci") {
    rules <- !seq_len(10L) %in% 5:7
    return(pcalg::rfci(statistic, test, alpha, p = p, m.max = max_set_size, rules = rules)@amat)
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
