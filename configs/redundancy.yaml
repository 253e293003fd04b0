# A mixture's excess length grows as (d/2) log n, the sum of predictive risks d/(2n), and Jeffreys' pays extra at a vertex.
title: The cost of not knowing a coin's bias
problem: redundancy
sweep:
  K: 2
  n: {from: 4, to: 1048576, step: 4, scale: log}
estimators: [jeffreys, uniform, plug_in, least_favourable]
loss: [redundancy, predictive_kl]
replicates: 200000
seed: 1
plots:
  - name: redundancy_against_n
    loss: redundancy
    x: n
    panels: [truth]
    truth: [zipf, point_mass]
    curves: [exact, capacity, asymptote]
    xscale: log
    yscale: linear
  - name: predictive_risk
    loss: predictive_kl
    x: n
    estimators: [jeffreys, uniform]
    truth: [zipf]
    curves: [exact, asymptote]
