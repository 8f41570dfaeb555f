"""What a method is shown, and what is kept back to score it."""
