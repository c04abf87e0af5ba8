"""Cutting a text into the stretches that each get a topic."""
