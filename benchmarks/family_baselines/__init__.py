"""An expert's NumPy scripts for the further problems: sufficient statistics, and symmetry where it helps.

Each is a function named after its problem. Given a truth's name and a grid point, it returns how many numbers
a replicate holds, and `simulate(rng, size)`, which gives the losses of each of its study's estimators.
"""
