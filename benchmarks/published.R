# Draws a table from each network of CRAN's bnRep, for published.py. It needs no bnlearn.
# Usage: Rscript published.R FOLDER LEAST_NODES MOST_NODES SEED

rows <- 1000L
given <- commandArgs(TRUE)
folder <- given[[1L]]
least_nodes <- as.integer(given[[2L]])
most_nodes <- as.integer(given[[3L]])
seed <- as.integer(given[[4L]])

draw_number <- function(node, drawn) {
  causes <- do.call(cbind, c(list(rep(1, rows)), drawn[node$parents]))
  as.vector(causes %*% node$coefficients) + rnorm(rows, sd = node$sd)
}

# Its table of probabilities has a dimension for its own levels, then one for each parent's.
draw_level <- function(node, drawn) {
  sizes <- dim(node$prob)
  configuration <- rep(1, rows)
  stride <- 1
  for (k in seq_along(node$parents)) {
    configuration <- configuration + stride * (drawn[[names(dimnames(node$prob))[k + 1L]]] - 1L)
    stride <- stride * sizes[k + 1L]
  }
  shares <- matrix(node$prob, nrow = sizes[1L])
  shares[, is.na(colSums(shares))] <- 1 # The study saw no such parents.
  vapply(configuration, function(k) sample.int(sizes[1L], 1L, prob = shares[, k]), 0L)
}

draw_table <- function(nodes) {
  drawn <- list()
  for (pass in seq_along(nodes)) {
    for (name in setdiff(names(nodes), names(drawn))) {
      node <- nodes[[name]]
      if (!all(node$parents %in% names(drawn))) next
      drawn[[name]] <- if (is.null(node$prob)) draw_number(node, drawn) else draw_level(node, drawn)
    }
  }
  stopifnot(length(drawn) == length(nodes))
  data.frame(drawn[names(nodes)], check.names = FALSE)
}

dir.create(folder, showWarnings = FALSE)
untar(download.packages("bnRep", tempdir())[1L, 2L], exdir = tempdir())
read_data <- function(name) get(load(file.path(tempdir(), "bnRep", "data", paste0(name, ".rda"))))
save_csv <- function(table, name) write.csv(table, file.path(folder, name), row.names = FALSE)

index <- read_data("bnRep_summary")
index <- index[index$Nodes >= least_nodes & index$Nodes <= most_nodes, ]
# A fixed structure, such as naive Bayes, is that of a classifier and claims no causes.
index <- index[index$Type != "Hybrid" & index$Structure != "Fixed" & !duplicated(index$Name), ]
save_csv(index[c("Name", "Type", "Structure")], "index.csv")
for (name in index$Name) {
  set.seed(seed)
  nodes <- lapply(unclass(read_data(name)), unclass)
  names(nodes) <- vapply(nodes, `[[`, "", "node")
  parents <- lapply(nodes, `[[`, "parents")
  edges <- data.frame(cause = unlist(parents), effect = rep(names(nodes), lengths(parents)))
  save_csv(draw_table(nodes), paste0(name, ".csv"))
  save_csv(edges, paste0(name, ".truth.csv"))
}
