"""From checked rows to the parts of a run that need a model."""
