"""Methods from outside the package: a user's Python file, or an output that was computed elsewhere."""
