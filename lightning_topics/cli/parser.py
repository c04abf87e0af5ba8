"""The parser that `ranks` uses."""

from lightning_topics.experiments.recipes import RecipeParser

__all__ = ["RecipeParser"]
