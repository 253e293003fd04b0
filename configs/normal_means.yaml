# The worst-case risk grows as d / n: James-Stein gains near the origin, but nothing beats that rate everywhere.
title: Normal means
problem: normal_means
sweep:
  d: [8, 16, 32, 64, 128]
  n: [10, 100, 1000, 10000]
estimators: [sample_mean, james_stein]
rate: d / n
replicates: 20000
seed: 1
plots:
  - name: risk_against_n
    x: n
    panels: [d]
    where: {d: [8, 128]}
    xscale: log
    yscale: log
    curves: [minimax, bayes, assouad, fano, le_cam]
  - name: risk_against_d
    x: d
    panels: [n]
    where: {n: [10, 10000]}
    xscale: log
    yscale: log
    curves: [minimax, bayes, assouad, fano, le_cam]
  - name: shrinkage
    x: d
    panels: [truth]
    truth: [zero, flat_near, flat]
    where: {n: 100}
    xscale: log
    yscale: log
    curves: [exact]
  - {name: risk_over_claim, kind: ratio, x: n, panels: [d], where: {d: [8, 128]}}
