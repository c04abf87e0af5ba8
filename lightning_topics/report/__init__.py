"""DataFrames in, an HTML report and its tables out."""
