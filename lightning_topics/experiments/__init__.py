"""The researcher's studies: plans, scores over seeds, and their page."""
