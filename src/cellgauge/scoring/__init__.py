"""Scorers: each joins a run's output, the truth and some metrics. A file's name is its scorer's."""
