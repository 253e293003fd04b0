# A chain that flips rarely pays in the exponent: the same tail takes about 1/flip times the steps that fair coins (flip = 0.5) need.
title: Large deviations of a two-state chain
problem: large_deviations
sweep:
  flip: [0.5, 0.2, 0.05, 0.01]
  n: [4, 100, 200, 300, 400, 500, 600, 700, 800, 900, 1000]
  x: 0.75
loss: [exceeds, exponent]
replicates: 10000
seed: 1
plots:
  - name: tail_against_n
    loss: exceeds
    x: n
    series: [flip]
    xscale: linear
    yscale: log
    curves: [exact, upper_chernoff]
  - name: steps_for_the_same_tail
    loss: exceeds
    x: n
    panels: [flip]
    xscale: linear
    yscale: log
    curves: [exact, upper_chernoff, upper_hoeffding]
