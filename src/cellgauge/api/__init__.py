"""One method on all of a user's cells, through the same functions as the workflow."""
