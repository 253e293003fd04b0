# Pinsker's weights reach Pinsker's constant, block James-Stein nears it unaided, and projection never does.
title: Pinsker's constant on a Sobolev ellipsoid
problem: sobolev_sequence
sweep:
  smoothness: 1
  n: {from: 1e3, to: 1e9, points: 7, scale: log}
estimators: [pinsker, projection, block_james_stein]
theory: [hyperrectangle, assouad, asymptote, exact, upper]
replicates: 4000
seed: 1
plots:
  - name: pinsker_constant
    x: n
    y: n^(2/3) * risk
    xscale: log
    yscale: linear
    curves: [asymptote, hyperrectangle, assouad, exact]
  - name: risk_against_n
    x: n
    xscale: log
    yscale: log
    curves: [asymptote, hyperrectangle, assouad]
