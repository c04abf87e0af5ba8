"""Callbacks. They know models through small protocols."""
