"""Users' functions: loading them, sending them to workers, and calling them as the engine calls built-ins."""
