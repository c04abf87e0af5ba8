"""The analyst's jobs, a file each. `reading/` and `fitting/` serve them."""
