# Writes every level's difference from everyone else on the first N items, in two ways. Prints the
# CPU seconds of each way and of raking, and the version of the package.
suppressMessages(library(survey))
given <- commandArgs(TRUE)
read <- function(name) read.csv(file.path(given[1], paste0(name, ".csv")))
people <- read("respondents"); targets <- read("targets"); responses <- read("responses")
items <- head(sort(unique(responses$item_id)), as.integer(given[2]))
variables <- strsplit(given[3], ",")[[1]]
for (item in items) {
  own <- responses[responses$item_id == item, ]
  people[[item]] <- own$option[match(people$respondent_id, own$respondent_id)]
}
margins <- reformulate(unique(targets$variable))
totals <- nrow(people) * c("(Intercept)" = 1, setNames(targets$target, paste0(targets$variable, targets$level)))
people$base <- 1
cpu <- function(work) sum(system.time(work)[c("user.self", "sys.self")])
raking <- cpu({
  design <- svydesign(ids = ~1, weights = ~base, data = people)
  design <- calibrate(design, margins, totals[colnames(model.matrix(margins, people))], calfun = "raking", epsilon = 1e-12)
})

# The usual way: a t test for each item and level.
by_tests <- function(item, variable) {
  answered <- people[[variable]][!is.na(people[[item]])]
  do.call(rbind, lapply(sort(unique(answered)), function(level) {
    test <- svyttest(eval(bquote(.(as.name(item)) ~ I(.(as.name(variable)) == .(level)))), design)
    data.frame(item_id = item, variable, level, difference = unname(test$estimate), se = unname(test$estimate / test$statistic))
  }))
}

# The quickest way that we found: one call for the totals of all of a variable's levels, and the
# delta method written out.
by_totals <- function(item, variable) {
  y <- people[[item]]
  level <- sort(unique(people[[variable]][!is.na(y)]))
  members <- outer(people[[variable]], level, "==") * !is.na(y)
  found <- svytotal(cbind(members * ifelse(is.na(y), 0, y), members), design)
  k <- length(level); sums <- coef(found)[1:k]; sizes <- coef(found)[k + 1:k]
  other_sizes <- sum(sizes) - sizes
  own <- sums / sizes; others <- (sum(sums) - sums) / other_sizes
  rest <- (1 - diag(k)) / other_sizes
  slopes <- cbind(diag(1 / sizes, k) - rest, rest * others - diag(own / sizes, k))
  data.frame(item_id = item, variable, level, difference = unname(own - others), se = sqrt(rowSums(slopes %*% vcov(found) * slopes)))
}

every <- function(way, items) do.call(rbind, Map(way, rep(items, each = length(variables)), variables))
for (way in c("by_tests", "by_totals")) {
  seconds <- cpu(found <- every(get(way), items))
  write.csv(found, file.path(given[1], paste0(way, ".csv")), row.names = FALSE)
  cat(seconds, "")
}
cat(raking, format(packageVersion("survey")))
