"""Neural NCPD and its baselines."""
