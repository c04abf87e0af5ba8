"""Whether passages praise or complain."""
