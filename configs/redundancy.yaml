# A mixture's excess length is about (d/2) log n, the sum of predictive risks d/(2n), but Jeffreys' pays extra at a vertex.
title: The cost of not knowing a coin's bias
problem: redundancy
sweep:
  - {K: 2, q: 0.3, n: {from: 4, to: 1048576, step: 4, scale: log}}
  - {K: 2, n: 64, q: [0, 0.005, 0.015, 0.03, 0.06, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5]}
truth:
  - bernoulli
  - {use: dirichlet, name: jeffreys_prior, concentration: 0.5}
  - least_favourable
estimators: [jeffreys, uniform, plug_in, least_favourable]
loss: [redundancy, predictive_kl]
rate:
  - {equal: log(n), loss: redundancy, estimators: [jeffreys, uniform, plug_in]}
  - {equal: 1 / n, loss: predictive_kl, estimators: [jeffreys, uniform]}
replicates: 200000
seed: 1
plots:
  - name: redundancy_against_n
    loss: redundancy
    x: n
    where: {q: 0.3}
    truth: [bernoulli]
    estimators: [jeffreys, uniform, plug_in]
    curves: [exact, asymptote_clarke_barron]
    xscale: log
    yscale: linear
  - name: redundancy_against_bias
    loss: redundancy
    x: q
    where: {n: 64}
    truth: [bernoulli]
    estimators: [jeffreys, uniform, least_favourable]
    curves: [exact, capacity]
    xscale: linear
    yscale: linear
  - name: predictive_risk
    loss: predictive_kl
    x: n
    where: {q: 0.3}
    truth: [bernoulli]
    estimators: [jeffreys, uniform]
    curves: [exact, asymptote_predictive]
