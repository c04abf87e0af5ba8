"""Counted texts, in memory and on disk."""
