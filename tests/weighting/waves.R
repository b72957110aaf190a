# Each item's change between two waves, by R's survey, under three designs.
library(survey)
d <- read.csv("people.csv")
d$wave <- factor(d$wave)
d$base <- d$base_weight / ave(d$base_weight, d$wave)
designs <- list(
  unclustered = svydesign(~1, strata = ~wave, weights = ~base, data = d),
  events = svydesign(~event, strata = ~wave, weights = ~base, data = d),
  panel = svydesign(~person, weights = ~base, data = d)
)
margins <- ~ 0 + wave + wave:I(age == "Young") + wave:I(sex == "Male")
totals <- setNames(c(outer(table(d$wave), c(1, 0.4, 0.5))), colnames(model.matrix(margins, d)))

change <- function(design, values) {
  design$variables$y <- values
  means <- svyglm(y ~ wave, design)
  c(coef(means)[[2]], SE(means)[[2]])
}
rows <- NULL
for (name in names(designs)) {
  raked <- calibrate(designs[[name]], margins, totals, calfun = "raking", epsilon = 1e-12)
  for (item in c("q0", "q1", "q2")) {
    figures <- c(change(raked, d[[item]]), change(raked, as.numeric(d[[item]] > 3)))
    names(figures) <- c("change", "se", "agree_change", "agree_se")
    rows <- rbind(rows, data.frame(design = name, t(figures)))
  }
}
write.csv(rows, "expected.csv", row.names = FALSE)
