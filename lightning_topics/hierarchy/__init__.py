"""Neural NCPD, whole: its maths, layers, DataModules, callbacks, models and baselines."""
