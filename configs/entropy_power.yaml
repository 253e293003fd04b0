# Leaving one out bounds the total most tightly, and normal terms give equality unless the collection is unbalanced, as windows are.
title: Entropy-power and Fisher-information inequalities
problem: entropy_power
sweep:
  law: [normal, uniform, exponential]
  collection: [singletons, leave_one_out, windows]
  m: 3
  n: {from: 5, to: 15, step: 1}
plots:
  - name: entropy_power
    loss: entropy_power
    x: n
    y: value / n
    ylabel: Entropy power / variance
    panels: [law, collection]
    yscale: linear
    curves: [exact, madiman_barron]
  - name: inverse_fisher
    loss: inverse_fisher
    x: n
    y: value / n
    ylabel: 1 / (I × variance)
    panels: [law, collection]
    yscale: linear
    curves: [exact, madiman_barron]
