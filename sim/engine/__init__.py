"""Requests in, tallies out, memoised by the store."""
