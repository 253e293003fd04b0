"""The stages of a study, tied together: spec, requests, tallies, tables, figures."""
