"""People's codes, the model that learns from them, and the figures that they correct."""
