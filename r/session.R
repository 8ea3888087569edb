# The one entry through which Python calls R.

# Returns list(value, warnings), with warnings counted, or list(error).
call_safely <- function(name, arguments) {
  warnings <- 0L
  count_warning <- function(condition) {
    warnings <<- warnings + 1L
    invokeRestart("muffleWarning")
  }
  tryCatch(
    list(
      value = withCallingHandlers(do.call(name, arguments), warning = count_warning),
      warnings = warnings
    ),
    error = function(condition) list(error = conditionMessage(condition)),
    interrupt = function(condition) list(error = "interrupted")
  )
}

describe_session <- function() {
  loadNamespace("pcalg")
  list(
    R = paste(R.version$major, R.version$minor, sep = "."),
    pcalg = utils::packageDescription("pcalg")$Version,
    home = R.home(),
    libraries = .libPaths(),
    pcalg_path = system.file(package = "pcalg")
  )
}

pcalg_call <- function(name, arguments) do.call(getExportedValue("pcalg", name), unname(arguments))
