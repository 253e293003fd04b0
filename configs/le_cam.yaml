# The likelihood-ratio test attains Le Cam's bound 1 - TV, and the bounds from divergences lie below it.
title: Testing two laws
problem: two_point_test
sweep:
  laws: [gaussian, bernoulli]
  n: 25
  sigma: 0.5 # a fair coin's standard deviation
  D: {from: 0, to: 5, step: 0.25} # the distance in standard errors
  delta: D * sigma / sqrt(n)
  level: [0.001, 0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.999]
estimators: [likelihood_ratio, neyman_pearson]
replicates: 50000
seed: 1
plots:
  - name: error_against_distance
    x: delta * sqrt(n) / sigma
    panels: [laws]
    where: {level: 0.05}
    estimators: [likelihood_ratio]
    curves: [le_cam, le_cam_pinsker, le_cam_bretagnolle_huber, le_cam_hellinger, le_cam_chi2]
    yscale: linear
    ylabel: Type I + type II error
  - name: roc
    title: The Neyman-Pearson ROC curve
    x: level
    y: 1 - risk
    series: [D]
    panels: [laws]
    where: {D: [0, 0.5, 1, 2, 3]}
    estimators: [neyman_pearson]
    truth: [alternative]
    curves: [exact_at_truth]
    xscale: linear
    yscale: linear
    xlabel: Type I error
    ylabel: Power
