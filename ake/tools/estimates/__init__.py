"""The calculations behind docs/parameters.md. Every width is a standard deviation."""
