"""Arrays and columns in, DataFrames out. Nothing here knows a run."""
