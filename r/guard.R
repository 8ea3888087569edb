# Cycle prevention for pcalg::udag2pag.
#
# A mark is not written if afterwards some arrowhead would point at an ancestor of its edge's
# other end (an ancestor along --> edges), and a tail is written only opposite an arrowhead.
# udag2pag runs unchanged, in an environment where `[<-` declines such writes.
# pag[i, j] is the mark at j on the edge between i and j.

arrowhead <- 2
tail_mark <- 3

# pcalg's function `name`, finding the members of the list `overrides` before pcalg's own names.
pcalg_with <- function(name, overrides) {
  fun <- getExportedValue("pcalg", name)
  environment(fun) <- list2env(overrides, parent = asNamespace("pcalg"))
  fun
}

# reach[a, d] is TRUE when a is d or an ancestor of d.
reachability <- function(pag) {
  reach <- (pag == arrowhead & t(pag) == tail_mark) | diag(nrow(pag)) == 1
  for (k in seq_len(nrow(pag))) reach[reach[, k], reach[k, ]] <- TRUE
  reach
}

# The reachability once `mark` is written at j on the edge i-j, or NULL if the write is declined.
reach_after <- function(pag, reach, i, j, mark) {
  if (mark == arrowhead) {
    if (pag[i, j] == tail_mark) {  # Rule 4 can turn j --> i into j <-> i.
      pag[i, j] <- arrowhead
      reach <- reachability(pag)
    }
    return(if (!reach[j, i]) reach)
  }
  above <- reach[, j]
  below <- reach[i, ]
  if (pag[j, i] != arrowhead || any(pag[below, above] == arrowhead)) return(NULL)
  reach[above, below] <- TRUE
  reach
}

make_guarded_udag2pag <- function() {
  reach <- NULL
  write_marks <- function(x, rows, columns, value) {
    for (i in rows) for (j in columns) if (x[i, j] != value) {
      after <- reach_after(x, reach, i, j, value)
      if (!is.null(after)) {
        reach <<- after
        x[i, j] <- value
      }
    }
    x
  }
  udag2pag <- compiler::cmpfun(pcalg_with("udag2pag", list(`[<-` = write_marks)))
  function(pag, ...) {
    reach <<- diag(nrow(pag)) == 1
    udag2pag(pag, ...)
  }
}

# Compiling takes about a second, so it waits for the first use.
delayedAssign("guarded_udag2pag", make_guarded_udag2pag())

compile_guard <- function() is.function(guarded_udag2pag)
