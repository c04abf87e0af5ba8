"""From files to counts. Nothing here imports Lightning."""
