# Testing uniformity takes of order sqrt(K) / eps^2 samples, as Paninski's bound says; learning first takes K / eps^2.
title: The samples needed to test uniformity
problem: uniformity_test
sweep:
  - {K: [64, 256, 1024, 4096], eps: 0.1}
  - {K: 256, eps: [0.0125, 0.025, 0.05, 0.1]}
estimators: [collision, learn_then_compare]
solve: {for: n, risk: 0.25, within: 0.03}
seed: 1
plots:
  - name: samples_against_K
    table: thresholds
    x: K
    where: {eps: 0.1}
    xscale: log
    yscale: log
    curves: [le_cam, le_cam_mixture, asymptote]
    ylabel: $n$ at which the two errors add up to 0.25
    math: true
  - name: samples_against_eps
    table: thresholds
    x: eps
    where: {K: 256}
    xscale: log
    yscale: log
    curves: [le_cam, le_cam_mixture, asymptote]
    ylabel: $n$ at which the two errors add up to 0.25
    math: true
