# Local polynomials and Legendre series attain n^(-2s/(2s+1)); cosines, flat at the ends, fall behind at s = 2.
title: Regression on a Hölder class
problem: regression
sweep:
  - smoothness: 1
    L: 30
    n: {from: 1e3, to: 1e5, points: 5, scale: log}
  - smoothness: 2
    L: 30
    n: {from: 2e4, to: 2e8, points: 5, scale: log}
estimators: [local_polynomial, legendre_series, cosine_series]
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
    xscale: log
    yscale: log
    curves: [assouad, exact]
