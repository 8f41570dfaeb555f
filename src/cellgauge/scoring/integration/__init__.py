"""Scorers of batch correction, one file each."""
