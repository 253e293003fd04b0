# The lasso's squared error grows as k log(d) / n, so thousands of idle columns cost only a log factor.
title: The lasso
problem: lasso.py:regression
setup: lasso.py:design
known: [X]                        # what the model reads is hidden from estimators, unless it is listed here
sweep:                            # one grid for each of n, k and d, all with k log(d) far below n
  - {n: [400, 800, 1600, 3200], d: 256, k: 3}
  - {n: 4000, d: 64, k: [1, 2, 4, 8, 16]}
  - {n: 500, d: [8, 32, 128, 512, 2048], k: 2}
estimators:
  - {use: lasso.py:lasso, penalty: 2 * sqrt(log(d) / n)}
replicates: 1000
seed: 1
rate: k * log(d) / n
plots:
  - {name: risk_against_n, x: n, where: {d: 256}}
  - {name: risk_against_k, x: k, where: {n: 4000}, xscale: log, yscale: log}
  - {name: risk_against_d, x: d, where: {n: 500}, xscale: log, yscale: linear}
