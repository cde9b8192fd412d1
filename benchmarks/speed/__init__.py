"""The speed benchmark. Each table is a function that yields rows, listed in `__main__.TABLES`."""
