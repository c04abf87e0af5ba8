"""A run's tables. Each is a function of a `RunState`, and has a line in `declared.py`."""
