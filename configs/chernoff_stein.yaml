# At any fixed level, the exponent of the best test's type II error tends to the KL divergence, but only as 1/sqrt(n).
title: The Chernoff-Stein exponent
problem: large_deviations
sweep:
  p0: [0.5, 0.5]
  p: [0.4, 0.6]
  alpha: [0.01, 0.1, 0.5]
  n: {from: 100, to: 10000, points: 11, scale: log}
replicates: 20000
seed: 1
plots:
  - name: exponent_against_n
    x: n
    y: -log(risk) / n
    ylabel: $-\log(\mathrm{type\ II\ error}) \,/\, n$
    math: true
    series: [alpha]
    xscale: log
    yscale: linear
    curves: [exact, asymptote_stein]
