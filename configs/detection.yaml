# Not knowing the support costs a factor that the two-point bound misses and the mixture bound finds.
title: Detecting a sparse signal
problem: sparse_detection
sweep:
  - {d: 1024, n: 100, k: 1, s: {from: 0, to: 7, step: 0.35}, mu: s / sqrt(n)}
  - {d: 1024, n: 100, k: 64, s: {from: 0, to: 2.5, step: 0.125}, mu: s / sqrt(n)}
replicates: 10000
seed: 1
plots:
  - name: error_against_signal
    x: mu * sqrt(n)
    panels: [k]
    curves: [exact, le_cam, le_cam_mixture, le_cam_truncated]
    yscale: linear
    ylabel: Type I + type II error
