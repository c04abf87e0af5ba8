"""From the analyst's file to checked rows. Nothing here imports torch."""
