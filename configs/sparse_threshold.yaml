# The signal that argmax needs for an error of 0.1 has order sqrt(log(d) / n), between Fano's and the union bound.
title: The signal needed for 1-sparse recovery
problem: sparse_recovery
sweep:
  d: [16, 64, 256, 1024, 4096]
  n: [100, 1000, 10000]
estimators: [argmax]
solve: {for: mu, risk: 0.1}
seed: 1
plots:
  - name: threshold_against_rate
    table: thresholds
    x: sqrt(log(d) / n)
    panels: [d]
    where: {d: [16, 256, 4096]}
    xscale: log
    yscale: log
    curves: [le_cam, fano, exact, upper]
  - name: threshold_against_d
    table: thresholds
    x: d
    where: {n: 100}
    xscale: log
    yscale: linear
    curves: [le_cam, fano, exact, upper, asymptote]
  - {name: threshold_over_claim, kind: ratio, x: d, series: [n]}
