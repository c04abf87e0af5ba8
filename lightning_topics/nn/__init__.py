"""Torch modules and the small variant objects that models are made of."""
