# The bracket pins the minimax risk at every tau: the best linear rule is within 25% of it, while Le Cam and van Trees each miss by a wide margin at one end.
title: A bounded normal mean
problem: bounded_mean
sweep:
  tau: {from: 0.25, to: 16, points: 25, scale: log}
estimators: [linear, clipped, minimax]
replicates: 200000
seed: 1
plots:
  - name: risk_against_tau
    x: tau
    xscale: log
    yscale: linear
    curves: [upper, bayes, van_trees, le_cam]
  - name: against_the_linear_rule
    x: tau
    y: risk * (1 + tau^2) / tau^2
    ylabel: Worst-case risk / the linear rule's
    xscale: log
    yscale: linear
    curves: [upper, bayes]
