"""The maths of tensor hierarchies."""
