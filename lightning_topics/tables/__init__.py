"""Files in and out: readers, dates, numbers, categories and whole writes. Nothing here imports Lightning."""
