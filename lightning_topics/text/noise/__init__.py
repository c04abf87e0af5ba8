"""What is in a text without being its content: debris, boilerplate, repeats and non-answers."""
