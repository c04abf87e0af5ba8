"""The `lightning-topics` command."""
