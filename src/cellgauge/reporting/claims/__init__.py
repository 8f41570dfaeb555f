"""The papers' claims, judged by the stored scores."""
