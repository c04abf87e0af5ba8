"""A fitted model and a corpus in, DataFrames out: effects, trends, stability and themes."""
