# The best design depends on what you want to learn, and two nested estimators close in on the information gain from either side.
title: Designs for a quadratic regression
problem: design
sweep:
  - design: [three_levels, centre_heavy, six_levels, ends, narrow]
    n: [12, 24, 48, 96, 192]
    inner: 64
  - design: [three_levels, narrow]
    n: 12
    inner: [8, 16, 32, 64, 128, 256, 512, 1024]
replicates: 20000
seed: 1
plots:
  - name: ranking
    title: Higher is better, and the winner depends on the aim
    x: design
    series: [design]
    panels: [loss]
    where: {n: 12, loss: [information, a_optimality, d_optimality, model_information, expected_log_bayes_factor, future_information]}
  - name: utilities_against_n
    x: n
    yscale: linear
    series: [design]
    panels: [loss]
    where: {loss: [information, a_optimality, model_information, future_information]}
  - name: nested_bracket
    title: Two nested estimators bracket the information gain
    xlabel: Inner draws, M
    x: inner
    loss: log_ratio
    panels: [design]
    where: {n: 12, design: [three_levels, narrow]}
    yscale: linear
    curves: [exact, ceiling]
