# All k signals are found once mu sqrt(n) passes sqrt(2 log k) + sqrt(2 log(d - k)); most are found well before.
title: k-sparse recovery
problem: sparse_recovery
sweep:
  d: 1024
  k: [4, 16, 64]
  n: 100
  c: {from: 0.3, to: 1.3, points: 11}
  mu: c * (sqrt(2 * log(k)) + sqrt(2 * log(d - k))) / sqrt(n)
estimators: [argmax, threshold]
loss: [zero_one, hamming]
replicates: 10000
seed: 1
plots:
  - name: exact_recovery
    loss: zero_one
    x: c
    xlabel: Signal over the sharp threshold
    panels: [k]
    yscale: linear
    curves: [exact, fano, fano_swap, upper]
  - name: hamming
    loss: hamming
    x: c
    xlabel: Signal over the sharp threshold
    y: risk / k
    ylabel: Wrong coordinates per signal
    panels: [k]
    yscale: log
    curves: [exact, bayes_blocks, assouad]
