# With probability 0.99 both estimators err by O(1 / sqrt(n)), but rare outliers push the mean past what the median of means guarantees.
title: Median of means under heavy tails
problem: heavy_tails.py:sample
sweep:
  n: {from: 50, to: 1600, points: 6, scale: log}
truth:
  - {name: normal, tails: normal}
  - {name: student, tails: student}
  - {name: outliers, tails: outliers}
estimators:
  - heavy_tails.py:mean
  - {use: heavy_tails.py:median_of_means, blocks: 5}
loss: absolute_error
statistic: {quantile: 0.99}
replicates: 20000
seed: 1
rate: 1 / sqrt(n)
theory:                           # with this statistic, these are about the 0.99 quantile
  - {name: chebyshev, kind: upper, estimator: mean, value: 1 / sqrt(0.01 * n)}
  - {name: guarantee, kind: upper, estimator: median_of_means, value: heavy_tails.py:guarantee}
plots:
  - name: quantile_by_law
    x: n
    y: sqrt(n) * risk
    panels: [truth]
    truth: [normal, student, outliers]
    yscale: linear
    curves: [chebyshev, guarantee]
  - {name: worst_case_against_n, x: n, curves: [chebyshev, guarantee]}
