"""Names, words and quotes that show what a topic is about."""
