# The worst-case total variation error falls as sqrt(K / n), and the empirical law all but meets the Bayes bound.
title: Learning a distribution on K symbols
problem: distribution_learning
sweep:
  - K: [20, 40, 80, 160, 320]
    n: [4000, 16000, 64000, 256000]
    eps: 0.08
  - K: 40
    n: [4000, 16000, 64000]
    eps: {from: 0.001, to: 0.07, points: 25, scale: log}
estimators: [empirical]
loss: [tv, tv_exceeds]
rate: sqrt(K / n)
replicates: 10000
seed: 1
plots:
  - name: risk_against_n
    loss: tv
    x: n
    panels: [K]
    where: {K: [20, 320]}
    xscale: log
    yscale: log
    curves: [upper, bayes, assouad, fano_global, le_cam]
  - name: risk_against_K
    loss: tv
    x: K
    panels: [n]
    where: {n: [4000, 256000]}
    xscale: log
    yscale: log
    curves: [upper, bayes, assouad, fano_global, le_cam]
  - name: tail_against_eps
    loss: tv_exceeds
    x: eps
    panels: [n]
    where: {K: 40, n: [4000, 16000, 64000]}
    xscale: log
    yscale: linear
    curves: [upper_mcdiarmid, fano_global, le_cam]
  - {name: risk_over_claim, kind: ratio, loss: tv, x: n, series: [K], where: {eps: 0.08}}
