"""The networks that ship with the package: using them, and training them again."""
