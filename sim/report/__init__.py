"""Figures, tables and an HTML page, made from a study's saved results alone."""
