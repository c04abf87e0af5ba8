"""Files in and out: readers, dates, numbers and categories. Nothing here imports Lightning."""
