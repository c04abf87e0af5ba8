"""The analyst's job, from a table of texts to a run's folder."""
