"""The layers of tensor hierarchies."""
