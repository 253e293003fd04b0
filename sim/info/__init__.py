"""Entropies, divergences and channels."""
