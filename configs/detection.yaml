# One signal among d needs mu of order sqrt(log(d) / n), which the mixture bound finds and the two-point bound misses.
title: The signal needed for detection
problem: sparse_detection
sweep:
  - {d: [16, 64, 256, 1024, 4096], k: 1, n: 100}
  - {d: 256, k: [1, 4, 16, 64, 256], n: 100}
solve: {for: mu, risk: 0.5, within: 0.015}
seed: 1
plots:
  - name: signal_against_d
    table: thresholds
    x: d
    where: {k: 1}
    estimators: [max_test, likelihood_ratio]
    curves: [exact, le_cam, le_cam_mixture, le_cam_truncated]
    xscale: log
    yscale: linear
    ylabel: $\mu$ at which the two errors add up to 0.5
    math: true
  - name: signal_against_k
    table: thresholds
    x: k
    where: {d: 256}
    estimators: [max_test, sum_test, chi2_test]
    curves: [exact, le_cam, le_cam_mixture]
    xscale: log
    yscale: log
    ylabel: $\mu$ at which the two errors add up to 0.5
    math: true
