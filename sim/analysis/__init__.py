"""Intervals, checks, rate fits and searches: statistics on tallies, with no simulation of its own."""
