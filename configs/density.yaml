# A kernel corrected at the ends attains n^(-2s/(2s+1)); a histogram only up to s = 1, and a plain kernel never.
title: Estimating a Hölder density
problem: density
sweep:
  - smoothness: 1
    L: 20
    n: {from: 1e3, to: 1e7, points: 5, scale: log}
  - smoothness: 2
    L: 20
    n: {from: 3e3, to: 3e8, points: 6, scale: log}
estimators: [kernel, histogram, plain_kernel]
replicates: 1000
seed: 1
plots:
  - name: risk_against_n
    x: n
    panels: [smoothness]
    xscale: log
    yscale: log
    curves: [assouad, fano, exact]
  - name: risk_over_rate
    x: n
    y: risk * n^(2 * smoothness / (2 * smoothness + 1))
    panels: [smoothness]
    estimators: [kernel, histogram]
    xscale: log
    yscale: log
    curves: [assouad, fano, exact]
