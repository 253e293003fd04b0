# For small alpha, n private reports are worth n alpha^2 / 4 observations, which one bit attains and Laplace noise halves.
title: A bounded mean under local privacy
problem: private_mean
sweep:
  n: [1e5, 1e6, 1e7, 1e8]
  alpha: {from: 0.01, to: 10.24, step: 2, scale: log}
replicates: 100000
seed: 1
plots:
  - name: risk_against_alpha
    x: alpha
    where: {n: 1e7}
    xscale: log
    yscale: log
    curves: [exact, van_trees, le_cam, le_cam_contraction, bayes_plain]
  - name: risk_against_effective_size
    x: n * alpha**2
    series: [n]
    panels: [estimator]
    where: {alpha: [0.01, 0.02, 0.04, 0.08, 0.16, 0.32, 0.64]}
    xscale: log
    yscale: log
    curves: [asymptote]
