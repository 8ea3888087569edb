# Cycle prevention and background knowledge for pcalg::udag2pag.
#
# Ancestors are those along --> edges and known ancestry. Knowledge declines a mark that puts an
# arrowhead at a known ancestor of the edge's other end, or makes an ancestor of a variable where
# that is ruled out; so no given mark is overwritten. Cycle prevention declines a mark if afterwards
# any arrowhead would point at an ancestor of its edge's other end. Under either, a tail is written
# only opposite an arrowhead.
#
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
reachability <- function(pag, ancestor) {
  reach <- (pag == arrowhead & t(pag) == tail_mark) | ancestor | diag(nrow(pag)) == 1
  for (k in seq_len(nrow(pag))) reach[reach[, k], reach[k, ]] <- TRUE
  reach
}

# The reachability once an arrowhead is at j on the edge i-j, or NULL if it is declined.
reach_after_arrowhead <- function(pag, reach, i, j, limits) {
  if (limits$ancestor[j, i]) return(NULL)
  if (pag[i, j] == tail_mark) {  # Rule 4 can turn j --> i into j <-> i.
    pag[i, j] <- arrowhead
    reach <- reachability(pag, limits$ancestor)
  }
  if (!(limits$prevent_cycles && reach[j, i])) reach
}

# The same for a tail.
reach_after_tail <- function(pag, reach, i, j, limits) {
  above <- reach[, j]
  below <- reach[i, ]
  if (pag[j, i] != arrowhead || any(limits$ruled_out[above, below])) return(NULL)
  if (limits$prevent_cycles && any(pag[below, above] == arrowhead)) return(NULL)
  reach[above, below] <- TRUE
  reach
}

# What udag2pag finds in place of two names, during one orientation that starts from `pag`.
guarded_names <- function(pag, limits) {
  reach <- reachability(pag, limits$ancestor)
  paths <- new.env()
  write_marks <- function(x, rows, columns, value) {
    reach_after <- if (value == arrowhead) reach_after_arrowhead else reach_after_tail
    for (i in rows) for (j in columns) if (x[i, j] != value) {
      after <- reach_after(x, reach, i, j, limits)
      if (!is.null(after)) {
        reach <<- after
        paths <<- new.env()
        x[i, j] <- value
      }
    }
    x
  }
  # Rule 10 asks for the same paths over and over, so pcalg's answers are kept until a mark changes.
  search <- utils::getFromNamespace("minUncovPdPath", "pcalg")
  find_path <- function(p, pag, a, b, c, ...) {
    key <- paste(a, b, c)
    if (is.null(paths[[key]])) assign(key, search(p, pag, a, b, c, ...), envir = paths)
    paths[[key]]
  }
  list(`[<-` = write_marks, minUncovPdPath = find_path)
}

# The PAG of the 0/1 adjacency matrix `pag`. `knowledge` is NULL, or a list with the matrices
# `marks`, `ruled_out` and `ancestor` of Python's Constraints. `...` goes to udag2pag.
# nolint start: object_name_linter. unfVect is pcalg's name.
orient_pag <- function(pag, sepset, rules, unfVect, prevent_cycles, knowledge = NULL, ...) {
  if (!prevent_cycles && is.null(knowledge)) {
    return(pcalg::udag2pag(pag, sepset, rules = rules, unfVect = unfVect, ...))
  }
  nothing <- array(FALSE, dim(pag))
  limits <- list(prevent_cycles = prevent_cycles, ancestor = nothing, ruled_out = nothing)
  if (!is.null(knowledge)) {
    pag <- pag * knowledge$marks
    limits$ancestor <- knowledge$ancestor != 0
    limits$ruled_out <- knowledge$ruled_out != 0
  }
  # In its new environment udag2pag has no byte code, and compiling it takes R a second.
  level <- compiler::enableJIT(0L)
  on.exit(compiler::enableJIT(level))
  udag2pag <- pcalg_with("udag2pag", guarded_names(pag, limits))
  udag2pag(pag, sepset, rules = rules, unfVect = unfVect, ...)
}
# nolint end

# The PAG of a skeleton that was found elsewhere.
# `sepsets` has a row (x, y, member) for each member of a separating set, and `ambiguous` a row
# (a, b, c) for each ambiguous triple. `knowledge` is as for orient_pag.
orient_skeleton <- function(adjacent, sepsets, ambiguous, prevent_cycles, selection_bias,
                            knowledge = NULL) {
  p <- nrow(adjacent)
  sepset <- rep(list(vector("list", p)), p)
  for (k in seq_len(nrow(sepsets))) {
    pair <- sepsets[k, 1:2]
    sepset[[pair]] <- c(sepset[[pair]], sepsets[k, 3L])
  }
  rules <- rep(TRUE, 10L)
  rules[5:7] <- selection_bias
  codes <- pcalg::triple2numb(p, ambiguous[, 1L], ambiguous[, 2L], ambiguous[, 3L])
  orient_pag(adjacent, sepset, rules, codes, prevent_cycles, knowledge)
}
