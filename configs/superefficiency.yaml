# Hodges' estimator beats the sample mean at 0, and pays nearby with a peak of n times the risk that grows with n.
title: Superefficiency and its price
problem: normal_means
sweep:
  d: 1
  n: [4, 16, 64, 256]
  norm: {from: 0, to: 1.5, points: 51}
estimators: [sample_mean, hodges]
worst_case: {over: norm, between: [0, 1.5]}
replicates: 100000
seed: 1
plots:
  - name: scaled_risk
    table: risk
    x: norm
    y: n * risk
    series: [n]
    estimators: [hodges]
    xscale: linear
    yscale: linear
    curves: [exact]
  - name: peak_against_n
    table: worst_case
    x: n
    y: n * risk
    xscale: log
    yscale: log
    curves: [minimax]
