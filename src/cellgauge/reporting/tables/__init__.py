"""The papers' tables and the fair scores, as TSV, Markdown and LaTeX."""
