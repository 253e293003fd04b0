# Repetition buys reliability only as its rate falls to 0, yet Shannon and Fano forbid nothing below capacity, and an LDPC code does far better at rate 1/2.
title: Bit error against rate
problem: channel_coding
sweep:
  f: 0.075
  length: 6930  # whole blocks of every code
  # Each code runs at its own rate. The other rates trace the converse.
  rate: [1/11, 1/9, 1/7, 1/5, 1/3, 1/2, 4/7, 0.61, 0.6157, 0.616, 0.617, 0.619, 0.622, 0.627, 0.635, {from: 0.65, to: 1, step: 0.025}]
estimators: [repetition, hamming, ldpc]
loss: bit_error
replicates: 10000
seed: 1
plots:
  - {name: bit_error_against_rate, x: rate, xscale: linear, yscale: log, curves: [fano], xlabel: Rate (message bits per bit sent)}
