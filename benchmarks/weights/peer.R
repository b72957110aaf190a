# Prints the seconds that raking takes, those that the first N items take, and one standard error.
suppressMessages(library(survey))
given <- commandArgs(TRUE)
read <- function(name) read.csv(file.path(given[1], paste0(name, ".csv")))
people <- read("respondents"); targets <- read("targets"); responses <- read("responses")
items <- head(sort(unique(responses$item_id)), as.integer(given[2]))
for (item in items) {
  own <- responses[responses$item_id == item, ]
  people[[item]] <- factor(own$option[match(people$respondent_id, own$respondent_id)], 1:5)
}
margins <- reformulate(unique(targets$variable))
totals <- nrow(people) * c("(Intercept)" = 1, setNames(targets$target, paste0(targets$variable, targets$level)))
people$base <- 1
raking <- system.time({
  design <- svydesign(ids = ~1, weights = ~base, data = people)
  design <- calibrate(design, margins, totals[colnames(model.matrix(margins, people))], calfun = "raking")
})
estimating <- system.time(found <- lapply(items, function(item) svymean(reformulate(item), design, na.rm = TRUE)))
cat(raking[["elapsed"]], estimating[["elapsed"]], SE(found[[1]])[1], format(packageVersion("survey")))
