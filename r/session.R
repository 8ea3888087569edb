# The one entry through which Python calls R.

most_warnings <- 10L

# Returns list(error), or list(value, messages) with the first few different warnings.
call_safely <- function(name, arguments) {
  messages <- character()
  keep_warning <- function(condition) {
    if (length(messages) < most_warnings) messages <<- union(messages, conditionMessage(condition))
    tryInvokeRestart("muffleWarning")
  }
  tryCatch(
    list(
      value = withCallingHandlers(do.call(name, arguments), warning = keep_warning),
      messages = messages
    ),
    error = function(condition) list(error = conditionMessage(condition)),
    interrupt = function(condition) list(error = "interrupted")
  )
}

# R starts without a profile, since it would take the working folder's. The user's own may set the
# library paths, so it is read here, with nothing printed.
read_user_profile <- function(profile, stand_in) {
  named <- Sys.getenv("R_PROFILE_USER")
  if (named != stand_in) profile <- named  # The user's .Renviron has named one.
  if (utils::file_test("-f", profile)) {
    scratch <- new.env(parent = globalenv())
    utils::capture.output(suppressMessages(try(sys.source(profile, scratch))))
  }
  NULL
}

usual_packages <- c("methods", "datasets", "utils", "grDevices", "graphics", "stats")

# Why pcalg cannot be used, or "". An R that was started `bare` gets its usual packages first.
pcalg_problem <- function(bare) {
  if (!nzchar(system.file(package = "pcalg"))) return("R's pcalg package is missing")
  tryCatch(
    {
      if (bare) lapply(usual_packages, library, character.only = TRUE)
      loadNamespace("pcalg")
      ""
    },
    error = function(condition) sprintf("pcalg does not load (%s)", conditionMessage(condition))
  )
}

describe_session <- function() {
  list(
    R = paste(R.version$major, R.version$minor, sep = "."),
    pcalg = utils::packageDescription("pcalg")$Version,
    home = R.home(),
    libraries = .libPaths(),
    pcalg_path = system.file(package = "pcalg")
  )
}

pcalg_call <- function(name, arguments) do.call(getExportedValue("pcalg", name), unname(arguments))
