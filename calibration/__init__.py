"""The error rates of intervals, checks and verdicts, measured through the runner against exact values."""
