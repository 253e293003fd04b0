# The waterfall of a (3,6) LDPC code steepens with length towards f = 0.084, short of Shannon's 0.110.
title: The waterfall of an LDPC code
problem: channel_coding
sweep:
  rate: 1/2
  length: [256, 1024, 8192]
  # The close pairs mark the two limits, which are steps.
  f: [0.05, 0.06, 0.065, 0.07, 0.075, 0.078, 0.081, 0.0839, 0.0841, 0.087, 0.09, 0.1, 0.11, 0.1101, 0.13]
estimators: [ldpc]
loss: [block_error, bit_error]
replicates: 600
seed: 1
plots:
  - name: block_error
    loss: block_error
    x: f
    xlabel: Flip probability f
    series: [length]
    yscale: linear
    curves: [asymptote_ldpc, asymptote_shannon]
  - name: bit_error
    loss: bit_error
    x: f
    xlabel: Flip probability f
    series: [length]
    yscale: linear
    curves: [fano]
