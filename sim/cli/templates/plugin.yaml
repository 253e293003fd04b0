# yaml-language-server: $schema=SCHEMA
title: TITLE
problem: PLUGIN:model
sweep:                          # the grid is the product of these
  n: {from: 100, to: 3200, points: 6, scale: log}
truth:                          # arguments of the model, hidden from the estimators
  - {name: centred, theta: 0}
  - {name: shifted, theta: 5}
estimators:
  - PLUGIN:mean
  - PLUGIN:median
loss: squared_error             # or absolute_error, zero_one, or file.py:function
replicates: 10000               # or `precision: 0.01`, a relative standard error
seed: 1
rate: 1 / n                     # the claim to judge, on the worst case over the truths
theory:                         # your own curves: formulas, or file.py:function
  - {name: variance, kind: exact, estimator: mean, value: 2 / n}
  - {name: van_trees, kind: lower, value: 1 / n}
