# The sample size that brings P(TV >= eps) down to 0.1 has order K / eps^2, between Fano's and McDiarmid's.
title: The samples needed to learn a distribution
problem: distribution_learning
sweep:
  K: [16, 64, 256, 1024, 4096]
  eps: [0.0125, 0.025, 0.05, 0.1]
truth: uniform
estimators: [empirical]
solve: {for: n, risk: 0.1}
rate: {equal: K / eps**2, limit: {K: inf, eps: 0}}
seed: 1
plots:
  - name: samples_against_rate
    table: thresholds
    x: K / eps**2
    panels: [eps]
    where: {eps: [0.0125, 0.1]}
    xscale: log
    yscale: log
    curves: [upper_mcdiarmid, fano_global, le_cam]
  - name: samples_against_eps
    table: thresholds
    x: eps
    panels: [K]
    where: {K: [16, 4096]}
    xscale: log
    yscale: log
    curves: [upper_mcdiarmid, fano_global, le_cam]
  - {name: samples_over_claim, kind: ratio, x: K, series: [eps]}
