# A slowly mixing chain pays in the exponent, which shrinks in proportion to its flip probability (0.5 gives fair coins).
title: Large deviations of a two-state chain
problem: large_deviations
sweep:
  - flip: [0.5, 0.3, 0.15, 0.05]
    n: [4, 100, 200, 400, 600, 800, 1000]
    x: 0.75
  - flip: [0.5, 0.3, 0.15, 0.1, 0.05, 0.03, 0.02, 0.01]
    n: 1600
    x: 0.75
replicates: 10000
seed: 1
plots:
  - name: tail_against_n
    x: n
    series: [flip]
    where: {flip: [0.5, 0.3, 0.15, 0.05]}
    xscale: linear
    yscale: log
    curves: [exact, upper_chernoff]
  - name: exponent_against_flip
    x: flip
    y: -log(risk) / n
    xlabel: Flip probability
    ylabel: $-\log P(\mathrm{mean} \geq x) \,/\, n$
    math: true
    where: {n: 1600}
    xscale: log
    yscale: log
    curves: [exact, upper_chernoff, asymptote_independent]
