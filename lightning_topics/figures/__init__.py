"""Tables in, figures out: plotly's for the screen and Matplotlib's for print, each imported on first use."""
