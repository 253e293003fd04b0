"""How large a spec may be. docs/spec.md states these, with a formula's limits from `sim.formula`."""

FILE_BYTES = 2**20
NESTING = 20
VALUES = 2_000_000  # with aliases expanded
ENTRIES = 100
GRID_POINTS = 1_000_000
GRID_VALUES = 20_000_000  # points times entries
REPLICATES = 10**12
WHOLE_NUMBER = 10**18  # NumPy holds counts in 64 bits
