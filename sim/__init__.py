"""Check minimax rates by Monte Carlo."""
