# Writes sensemakr.csv. Needs sensemakr, which the tests do not: run it in this folder.
d <- MASS::birthwt
model <- lm(bwt ~ smoke + lwt + age + ht, d)
rows <- lapply(c("lwt", "age", "ht"), function(column) {
  bound <- sensemakr::ovb_bounds(model, "smoke", column, kd = 1)
  data.frame(
    column = column,
    own_of_exposure = sensemakr::partial_r2(lm(smoke ~ lwt + age + ht, d), column),
    own_of_outcome = sensemakr::partial_r2(model, column),
    of_exposure = bound$r2dz.x, of_outcome = bound$r2yz.dx,
    robustness = as.numeric(sensemakr::robustness_value(model, "smoke", alpha = 1))
  )
})
write.csv(do.call(rbind, rows), "sensemakr.csv", row.names = FALSE)
