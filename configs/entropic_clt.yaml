# A standardised sum nears the normal monotonically in information: as 1/n if the law is skewed, and 1/n^2 if it is symmetric.
title: The entropic central limit theorem
problem: entropic_clt
sweep:
  law: [gamma, exponential, laplace, uniform, logistic, bimodal]
  n: [1, 2, 3, 4, 5, 6, 8, 11, 16, 23, 32, 45, 64, 100]
plots:
  - name: relative_entropy
    loss: relative_entropy
    x: n
    panels: [law]
    xscale: log
    yscale: log
    curves: [exact, upper_poincare, asymptote]
  - name: relative_fisher
    loss: relative_fisher
    x: n
    panels: [law]
    xscale: log
    yscale: log
    curves: [exact, upper_poincare, asymptote]
