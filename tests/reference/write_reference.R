# Writes the reference outputs that the bridge must equal. No Python is involved.
# Usage, from the repository's root:
# Rscript tests/reference/write_reference.R tests/reference/r

for (file in c("guard.R", "independence.R", "fci.R", "dags.R")) source(file.path("r", file))
folder <- commandArgs(trailingOnly = TRUE)[[1L]]
dir.create(folder, recursive = TRUE, showWarnings = FALSE)

draw <- function(variables, density, rows, seed, hidden = 0L) {
  data <- simulate_dag(variables + hidden, density, rows, seed)$data[, hidden + seq_len(variables)]
  colnames(data) <- letters[seq_len(variables)]
  round(data, 3L)
}
tables <- list(
  sparse = draw(8L, 0.25, 150L, 1L),
  dense = draw(8L, 0.5, 150L, 2L),
  hidden = draw(8L, 0.4, 200L, 3L, hidden = 2L),
  skewed = round(exp(draw(7L, 0.4, 150L, 4L)), 4L),
  discrete = sign(round(draw(5L, 0.5, 600L, 5L))) + 1
)
tests <- c(
  sparse = "fisher-z", dense = "fisher-z", hidden = "fisher-z", skewed = "spearman",
  discrete = "g-squared"
)

settings <- merge(
  data.frame(variant = c("fci", "ifci", "cfci", "mfci")),
  data.frame(
    paper = c(FALSE, FALSE, FALSE, FALSE, TRUE),
    alpha = c(0.05, 0.2, 0.05, 0.05, 0.05),
    max_set_size = c(Inf, Inf, 1, Inf, Inf),
    max_pdsep_size = c(Inf, Inf, Inf, 2, Inf),
    selection_bias = c(FALSE, TRUE, FALSE, FALSE, FALSE)
  )
)

test_of <- function(data, test) {
  if (test == "g-squared") {
    return(list(suffStat = list(dm = data, adaptDF = FALSE), indepTest = pcalg::disCItest))
  }
  correlations <- cor(data, method = if (test == "spearman") "spearman" else "pearson")
  list(suffStat = list(C = correlations, n = nrow(data)), indepTest = pcalg::gaussCItest)
}

as_text <- function(amat) paste(apply(amat, 1L, paste, collapse = ""), collapse = " ")

# Stock settings go straight to pcalg::fci, so they check the wrappers as well as the bridge.
fit <- function(data, test, setting) {
  statistic <- test_of(data, test)$suffStat
  independence <- test_of(data, test)$indepTest
  if (setting$paper) {
    return(fit_fci(
      statistic, independence, ncol(data), setting$variant, setting$alpha,
      prevent_cycles = TRUE, ties = "noncollider", pdsep_colliders = "conservative"
    )$amat)
  }
  pcalg::fci(
    statistic, independence, setting$alpha, labels = colnames(data),
    skel.method = if (setting$variant == "fci") "original" else "stable",
    conservative = setting$variant == "cfci", maj.rule = setting$variant == "mfci",
    m.max = setting$max_set_size, pdsep.max = setting$max_pdsep_size,
    selectionBias = setting$selection_bias
  )@amat
}

fits <- NULL
for (name in names(tables)) {
  write.csv(tables[[name]], file.path(folder, paste0(name, ".csv")), row.names = FALSE)
  for (k in seq_len(nrow(settings))) {
    amat <- fit(tables[[name]], tests[[name]], settings[k, ])
    rows <- as_text(amat)
    fits <- rbind(fits, cbind(table = name, test = tests[[name]], settings[k, ], amat = rows))
  }
}
write.csv(fits, file.path(folder, "fits.csv"), row.names = FALSE)

# pcalg's other learners, each in its own coding: amat.pag, and for pc amat.cpdag.
learners <- list(
  rfci = function(...) pcalg::rfci(..., rules = !seq_len(10L) %in% 5:7),
  `fci+` = function(...) pcalg::fciPlus(..., verbose = FALSE, selectionBias = FALSE),
  pc = pcalg::pc
)
runs <- expand.grid(
  learner = names(learners), alpha = c(0.01, 0.2), table = names(tables), stringsAsFactors = FALSE
)
runs$test <- tests[runs$table]
runs$amat <- vapply(seq_len(nrow(runs)), function(k) {
  data <- tables[[runs$table[k]]]
  arguments <- c(test_of(data, runs$test[k]), list(alpha = runs$alpha[k], labels = colnames(data)))
  as_text(methods::as(do.call(learners[[runs$learner[k]]], arguments), "amat"))
}, "")
write.csv(runs, file.path(folder, "learners.csv"), row.names = FALSE)
write.csv(fit(tables$dense, "fisher-z", settings[2L, ]), file.path(folder, "dense-ifci-amat.csv"))
