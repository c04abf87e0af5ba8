"""The researcher's studies: recipes, trials, scores over seeds, and their page."""
