"""Callbacks that show a tensor hierarchy."""
