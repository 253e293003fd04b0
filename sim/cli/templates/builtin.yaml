# yaml-language-server: $schema=SCHEMA
title: TITLE
problem: normal_means           # `minimax-sim list` shows the others, and `describe` their contents
sweep:                          # the grid is the product of these
  d: [4, 16, 64]
  n: {from: 10, to: 10000, points: 4, scale: log}
estimators:                     # built-in names, or file.py:function
  - sample_mean
  - james_stein_plus
# truth: [zero, flat]           # by default, the problem's hard cases and its bounds' priors
replicates: 10000               # or `precision: 0.01`, a relative standard error
seed: 1
rate: d / n                     # the claim to judge, on the worst case over the truths
# plots:                        # by default, chosen from the grid
#   - {x: n, panels: d}
