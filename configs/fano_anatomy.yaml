# With the true information, Fano's inequality follows the optimal error to within a small factor; bounding the information by KL divergences is what sends it to zero.
title: Where a proof by Fano's inequality loses
problem: identification
sweep:
  model: [sparse, code]
  M: 32
  K: 16                           # symbols in the code; the sparse model has M coordinates
  signal: 0.25
  n: [1, {from: 10, to: 240, step: 10}]
estimators: [learner, optimal]
replicates: 20000
seed: 1
plots:
  - name: anatomy
    x: n
    panels: [model]
    xscale: linear
    yscale: linear
    curves: [fano_information, fano_global, fano_local, fano_textbook]
