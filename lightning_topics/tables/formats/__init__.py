"""One reader a format. Each takes a path and a `Request`, and yields the rows as DataFrames."""
