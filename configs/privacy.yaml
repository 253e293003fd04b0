# Under local privacy the squared error has order K / (n alpha^2); subset selection meets the bound, and randomised response loses a factor K.
title: Learning a distribution under local privacy
problem: private_distribution
sweep:
  - {K: [4, 8, 16, 32, 64, 128], n: 1e8, alpha: 0.5}
  - {K: 32, n: [1e5, 1e6, 1e7, 1e8, 1e9], alpha: 0.5}
  - {K: 32, n: 1e8, alpha: [0.016, 0.03, 0.06, 0.125, 0.25, 0.5, 1, 1.5, 2, 3, 4, 6, 8]}
replicates: 2000
seed: 1
plots:
  - name: risk_against_K
    x: K
    where: {n: 1e8, alpha: 0.5}
    xscale: log
    yscale: log
    curves: [exact, van_trees, assouad, le_cam, bayes_plain]
  - name: risk_against_alpha
    x: alpha
    where: {K: 32, n: 1e8}
    xscale: log
    yscale: log
    curves: [exact, van_trees, assouad, le_cam, bayes_plain]
  - name: risk_against_n
    x: n
    where: {K: 32, alpha: 0.5}
    xscale: log
    yscale: log
    curves: [exact, van_trees, assouad, le_cam, bayes_plain]
