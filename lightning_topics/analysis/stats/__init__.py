"""Means, intervals and tests that allow for weights and clusters."""
