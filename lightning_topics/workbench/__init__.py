"""The local server of `edit`: routes that call a run's methods, and the page that calls them."""
