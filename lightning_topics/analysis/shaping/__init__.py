"""Parting a topic, gathering one around examples, and telling which topics call for that."""
