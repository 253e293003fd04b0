# The maximum finds a uniform law's endpoint at the rate 1 / n^2, which Le Cam shows to be the best; the mean manages only 1 / n.
title: The endpoint of a uniform law
problem: endpoint.py:uniform
sweep:
  n: {from: 200, to: 6400, points: 6, scale: log}
truth:
  - {name: widest, theta: 1}      # each risk below grows with theta, so this is the worst case
estimators:
  - endpoint.py:maximum
  - endpoint.py:stretched_maximum
  - endpoint.py:twice_the_mean
replicates: 20000
seed: 1
rate:
  - {equal: 1 / n^2, estimators: [maximum, stretched_maximum]}
  - {equal: 1 / n, estimators: [twice_the_mean]}
theory:
  - {name: le_cam, kind: lower, value: endpoint.py:le_cam}
  - {name: exact, kind: exact, estimator: maximum, value: 2 * theta^2 / ((n + 1) * (n + 2))}
  - {name: exact, kind: exact, estimator: stretched_maximum, value: theta^2 / (n + 1)^2}
  - {name: exact, kind: exact, estimator: twice_the_mean, value: theta^2 / (3 * n)}
plots:
  - {name: risk_against_n, x: n}
