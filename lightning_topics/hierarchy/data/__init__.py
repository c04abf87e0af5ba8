"""Tensors on their way into a hierarchy, and its results on their way out."""
