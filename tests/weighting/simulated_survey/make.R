# Simulate a small survey, and write what R's survey package makes of it.
#
# Nobody in it is real. test_against_r.py compares civiq with the results, and needs no R.
# To make the CSV files again, run `Rscript make.R` in this folder. They were made with
# R 4.2.2 and survey 4.1.1, from Debian's r-cran-survey and r-cran-mass.

suppressMessages(library(survey))
set.seed(1)
n <- 300
bounds <- c(0.7, 1.6)

save_table <- function(table, name) {
  is_real <- vapply(table, is.double, TRUE)
  table[is_real] <- lapply(table[is_real], function(x) signif(round(x, 14), 12))
  write.csv(table, paste0(name, ".csv"), row.names = FALSE, quote = FALSE, na = "")
}

# The sample has too many young people and too few from the country.
draw <- function(levels, shares) sample(levels, n, TRUE, shares)
people <- data.frame(
  respondent_id = seq_len(n),
  age = draw(c("young", "middle", "old"), c(0.38, 0.37, 0.25)),
  sex = draw(c("female", "male"), c(0.56, 0.44)),
  area = draw(c("city", "town", "country"), c(0.45, 0.33, 0.22)),
  event = sample(24L, n, TRUE),
  base_weight = round(rlnorm(n, 0, 0.35), 2),
  simulated = "true"
)
targets <- data.frame(
  variable = rep(c("age", "sex", "area"), c(3, 2, 3)),
  level = c("young", "middle", "old", "female", "male", "city", "town", "country"),
  target = c(3100L, 3900L, 3000L, 5100L, 4900L, 4000L, 3400L, 2600L)
)
cells <- expand.grid(age = c("young", "middle", "old"), sex = c("female", "male"))
cells$Freq <- c(1500L, 1950L, 1650L, 1600L, 1950L, 1350L)

# Answers lean with age, area and event, so that calibration and clusters both change the errors.
lean <- (people$age == "old") - 0.8 * (people$area == "city") + rnorm(24, 0, 0.7)[people$event]
answer <- function(cuts, asked) {
  ifelse(runif(n) < asked, findInterval(lean + rnorm(n), cuts) + 1L, NA)
}
answers <- data.frame(
  everyone = answer(c(-1.2, -0.4, 0.4, 1.2), 1),
  most = answer(0, 0.9),
  half = answer(c(-0.6, 0.6), 0.6)
)

save_table(people, "respondents")
save_table(targets, "targets")
save_table(cbind(people["respondent_id"], answers), "responses")
save_table(
  data.frame(variable = "age:sex", level = paste(cells$age, cells$sex, sep = ":"), target = cells$Freq),
  "cell_targets"
)

design <- function(ids = ~1) {
  data <- cbind(people, lapply(answers, factor))
  svydesign(ids = ids, weights = ~ I(base_weight / mean(base_weight)), data = data)
}

calibrated <- function(design, ...) {
  margins <- ~ age + sex + area
  totals <- n * targets$target / ave(targets$target, targets$variable, FUN = sum)
  totals <- c("(Intercept)" = n, setNames(totals, paste0(targets$variable, targets$level)))
  totals <- totals[colnames(model.matrix(margins, people))]
  calibrate(design, margins, totals, epsilon = 1e-13, maxit = 500, ...)
}

shares <- function(design) {
  do.call(rbind, lapply(names(answers), function(item) {
    found <- svymean(reformulate(item), design, na.rm = TRUE)
    data.frame(item_id = item, option = seq_along(found), share = coef(found), se = c(SE(found)))
  }))
}

subgroups <- function(design) {
  do.call(rbind, lapply(unique(people$area), function(level) {
    cbind(level, shares(subset(design, area == level)), row.names = NULL)
  }))
}

designs <- list(
  rake = calibrated(design(), calfun = "raking"),
  poststratify = postStratify(design(), ~ age + sex, cells),
  bounded_rake = calibrated(design(), calfun = "raking", bounds = bounds),
  logit = calibrated(design(), calfun = "logit", bounds = bounds),
  clusters = calibrated(design(~event), calfun = "raking")
)

# Bounds that nobody reaches would test nothing.
factors <- weights(designs$bounded_rake) / weights(design())
stopifnot(isTRUE(all.equal(range(factors), bounds)))

by_case <- function(table) {
  do.call(rbind, lapply(names(designs), function(case) {
    cbind(case, table(designs[[case]]), row.names = NULL)
  }))
}
at_mean_one <- function(design) weights(design) / mean(weights(design))
save_table(cbind(people["respondent_id"], lapply(designs, at_mean_one)), "expected_weights")
save_table(by_case(shares), "expected_distributions")
save_table(by_case(subgroups), "expected_subgroups")
