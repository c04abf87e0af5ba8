"""DataFrames in, plotly figures out. plotly is imported only when a figure is drawn."""
