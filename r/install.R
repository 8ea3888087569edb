# Installs pcalg, and whatever it needs that is missing, into the first writable library.
# Usage: Rscript install.R

pinned_version <- "2.7-12"

installed <- function(package) nzchar(system.file(package = package))

writable_library <- function() {
  writable <- Filter(function(path) file.access(path, 2L) == 0L, .libPaths())
  if (length(writable) > 0L) return(writable[[1L]])
  personal <- path.expand(strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep)[[1L]][[1L]])
  dir.create(personal, recursive = TRUE, showWarnings = FALSE)
  .libPaths(c(personal, .libPaths()))
  personal
}

install_pcalg <- function() {
  cran <- unname(getOption("repos")["CRAN"])
  if (is.na(cran) || cran == "@CRAN@") cran <- "https://cloud.r-project.org"
  lib <- writable_library()
  index <- available.packages(repos = cran, type = "source")
  if (!"pcalg" %in% rownames(index)) stop("cannot find pcalg on CRAN: is the network up?")

  needed <- tools::package_dependencies("pcalg", index)[["pcalg"]]
  absent <- Filter(Negate(installed), needed)
  from_bioconductor <- setdiff(absent, rownames(index))
  if (length(from_bioconductor) > 0L) {
    if (!installed("BiocManager")) install.packages("BiocManager", lib, repos = cran)
    BiocManager::install(from_bioconductor, lib = lib, update = FALSE, ask = FALSE)
  }
  from_cran <- setdiff(absent, from_bioconductor)
  if (length(from_cran) > 0L) install.packages(from_cran, lib, repos = cran)

  folder <- if (index["pcalg", "Version"] == pinned_version) "" else "Archive/pcalg/"
  source_url <- sprintf("%s/src/contrib/%spcalg_%s.tar.gz", cran, folder, pinned_version)
  install.packages(source_url, lib, repos = NULL, type = "source")
  if (!requireNamespace("pcalg", quietly = TRUE)) stop("pcalg did not install: see above")
}

if (!installed("pcalg") || packageVersion("pcalg") != pinned_version) {
  message("Installing pcalg ", pinned_version, " from CRAN; it compiles for a minute or two.")
  Sys.setenv(MAKEFLAGS = Sys.getenv("MAKEFLAGS", "-j2"))
  install_pcalg()
}
