# One signal among d is found once mu passes about sqrt(2 log(d) / n), and the change sharpens as d grows.
title: 1-sparse recovery
problem: sparse_recovery
sweep:
  d: [16, 256, 4096]
  n: [100, 400]
  c: {from: 0.25, to: 3, points: 23}
  mu: c * sqrt(log(d) / n)
estimators: [argmax]
replicates: 20000
seed: 1
plots:
  - name: error_against_mu
    x: mu
    panels: [n, d]
    yscale: linear
    curves: [exact, fano, le_cam]
  - name: error_against_scaled_mu
    x: mu / sqrt(log(d) / n)
    series: [d]
    panels: [n]
    yscale: linear
    curves: [exact, fano]
