"""Scorers of imputation, one file each."""
