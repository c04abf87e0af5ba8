"""From a text to its words, and from many texts to a vocabulary."""
