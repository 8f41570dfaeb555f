"""A user's own data: reading it as it is, and checking it before any method sees it."""
