"""A study in a browser: read-only views as JSON, and the front end that draws them."""
