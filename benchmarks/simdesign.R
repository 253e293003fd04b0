# The three main studies in R's SimDesign, drawing sufficient statistics, on all cores.
# usage: Rscript simdesign.R PROBLEM REPLICATES NAME=V1,V2 ...
suppressMessages(library(SimDesign))
words <- commandArgs(trailingOnly = TRUE)
entries <- strsplit(words[-(1:2)], "=")
grid <- setNames(lapply(entries, function(e) as.numeric(strsplit(e[2], ",")[[1]])), sapply(entries, `[`, 1))

studies <- list(
  sparse_recovery = list(
    generate = function(condition, fixed_objects) {
      z <- rnorm(condition$d)
      z[1] <- z[1] + condition$mu * sqrt(condition$n)
      z
    },
    analyse = function(condition, dat, fixed_objects) c(argmax = as.numeric(which.max(dat) > 1))
  ),
  normal_means = list(
    generate = function(condition, fixed_objects) {
      rnorm(condition$d, condition$norm / sqrt(condition$d), 1 / sqrt(condition$n))
    },
    analyse = function(condition, dat, fixed_objects) {
      d <- condition$d
      theta <- condition$norm / sqrt(d)
      stein <- dat * (1 - (d - 2) / (condition$n * sum(dat * dat)))
      c(sample_mean = sum((dat - theta)^2), james_stein = sum((stein - theta)^2))
    }
  ),
  distribution_learning = list(
    generate = function(condition, fixed_objects) rmultinom(1, condition$n, rep(1, condition$K))[, 1],
    analyse = function(condition, dat, fixed_objects) {
      c(empirical = sum(abs(dat - condition$n / condition$K)) / (2 * condition$n))
    }
  )
)

study <- studies[[words[1]]]
print(runSimulation(
  do.call(createDesign, grid), as.integer(words[2]), study$generate, study$analyse,
  function(condition, results, fixed_objects) colMeans(as.matrix(results)),
  parallel = TRUE, ncores = parallel::detectCores(), save = FALSE, store_results = FALSE, verbose = FALSE
))
