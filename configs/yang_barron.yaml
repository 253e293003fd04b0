# The metric-entropy rate, the information rate, the measured risk and the lower bound all fall as n^(-2s/(2s+1)).
title: Metric entropy sets the rate
problem: sobolev_sequence
sweep:
  - smoothness: 1
    n: {from: 1e3, to: 1e9, points: 7, scale: log}
  - smoothness: 2
    n: {from: 3e3, to: 3e9, points: 7, scale: log}
estimators: [pinsker]
theory: [entropy_rate, information_rate, yang_barron, exact]
replicates: 2000
seed: 1
plots:
  - name: three_rates
    x: n
    panels: [smoothness]
    xscale: log
    yscale: log
    curves: [entropy_rate, information_rate, yang_barron]
