# Writes dagitty's answers on seeded random DAGs with hidden nodes, one JSON object a line.
# Usage: Rscript tests/reference/write_dagitty_reference.R tests/reference/dagitty.jsonl

graphs <- 40L
rows <- 200L

# The covariances come from a DAG with more edges, so that some of the tests fail.
random_case <- function() {
  size <- sample(5:9, 1L)
  names <- sample(letters[seq_len(size)])
  hidden <- sample(names[seq_len(size - 2L)], sample(0:2, 1L))
  later <- upper.tri(diag(size))
  drawn <- later & stats::runif(size^2) < stats::runif(1L, 0.25, 0.55)
  weights <- (drawn | later & stats::runif(size^2) < 0.08) * stats::runif(size^2, 0.2, 0.7)
  values <- matrix(stats::rnorm(rows * size), rows) %*% solve(diag(size) - weights)
  colnames(values) <- names
  observed <- sort(setdiff(names, hidden))
  edges <- matrix(names[which(drawn, arr.ind = TRUE)], ncol = 2L)
  arrows <- sprintf("%s -> %s", edges[, 1L], edges[, 2L])
  statements <- c(observed, sprintf("%s [latent]", hidden), arrows)
  list(
    dag = sprintf("dag { %s }", paste(statements, collapse = " ; ")),
    observed = observed,
    correlation = round(stats::cor(values[, observed]), 4L)
  )
}

# Every minimal separating set of each pair, with its test.
local_tests <- function(dag, correlation) {
  lapply(unclass(dagitty::impliedConditionalIndependencies(dag)), function(test) {
    found <- dagitty::localTests(tests = list(test), sample.cov = correlation, sample.nobs = rows)
    list(
      pair = c(test$X, test$Y), given = I(as.character(unlist(test$Z))),
      estimate = found$estimate, p_value = found$p.value
    )
  })
}

# Every valid set of observed columns, each as its letters, for four questions.
questions <- function(dag, observed) {
  lapply(1:4, function(number) {
    pair <- sample(observed, 2L)
    others <- setdiff(observed, pair)
    subsets <- lapply(seq_len(2^length(others)) - 1L, function(bits) {
      others[bitwAnd(bits, 2^(seq_along(others) - 1L)) > 0L]
    })
    valid <- Filter(function(set) dagitty::isAdjustmentSet(dag, set, pair[1L], pair[2L]), subsets)
    spelled <- function(sets) I(unname(vapply(sets, paste, "", collapse = "")))
    list(
      exposure = pair[1L], outcome = pair[2L], valid = spelled(valid),
      minimal = spelled(unclass(dagitty::adjustmentSets(dag, pair[1L], pair[2L]))),
      descendants = I(setdiff(intersect(observed, dagitty::descendants(dag, pair[1L])), pair[1L]))
    )
  })
}

set.seed(1L)
lines <- vapply(seq_len(graphs), function(number) {
  case <- random_case()
  dag <- dagitty::dagitty(case$dag)
  answers <- list(
    rows = rows, tests = unname(local_tests(dag, case$correlation)),
    questions = questions(dag, case$observed)
  )
  jsonlite::toJSON(c(case, answers), auto_unbox = TRUE, digits = I(8L))
}, "")
writeLines(lines, commandArgs(TRUE)[1L])
