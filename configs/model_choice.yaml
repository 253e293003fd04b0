# A sum that is sufficient within each model cannot tell Poisson from geometric, and four more lessons on Bayes factors.
title: Choosing between two models
problem: model_choice
sweep:
  - {models: counts, n: [1, 2, 4, 8, 16, 32, 64, 128, 256, 512]}
  - {models: normal, n: [2, 4, 8, 16, 32, 64, 128, 256, 512]}
  - {models: normal, n: 25, cost: {from: 0.25, to: 64, points: 9, scale: log}}
  - {models: normal, n: 20, rho: {from: -0.8, to: 0.8, points: 17}}
  - {models: normal, n: 100, effect: {from: 0, to: 0.6, points: 25}}
truth: [prior, model_0, model_1, fixed_effect]
estimators: [bayes, select, savage_dickey, sum_only]
loss: [wrong_model, decision_cost, squared_error, log_bayes_factor]
theory: [exact, data_processing]
replicates: 100000
seed: 1
plots:
  - name: insufficient_summary
    title: "Poisson or geometric: the sum cannot tell"
    x: n
    loss: wrong_model
    truth: [prior]
    estimators: [bayes, sum_only]
    where: {models: counts}
    curves: [exact]
    yscale: linear
  - name: bayes_factors
    title: Evidence grows like log n, or like n for the larger model
    x: n
    loss: log_bayes_factor
    truth: [model_0, model_1]
    series: [truth]
    estimators: [bayes]
    where: {models: normal, n: [2, 4, 8, 16, 32, 64, 128, 256, 512]}
    yscale: log
  - name: savage_dickey
    title: Savage-Dickey matches the direct evidence only at ρ = 0
    x: rho
    xlabel: Prior correlation ρ of the tested and the other mean
    loss: log_bayes_factor
    truth: [model_0]
    estimators: [bayes, savage_dickey]
    where: {n: 20}
    yscale: linear
  - name: averaging_against_selection
    title: The Bayes average has a lower peak than selection
    x: effect
    xlabel: True effect, b
    y: n * risk
    ylabel: n × mean squared error
    loss: squared_error
    truth: [fixed_effect]
    estimators: [bayes, select]
    yscale: linear
  - name: decision
    title: The likelier model is not always the cheaper choice
    x: cost
    loss: decision_cost
    truth: [prior]
    estimators: [bayes, select]
    where: {n: 25}
    xlabel: Cost of wrongly choosing model 1
