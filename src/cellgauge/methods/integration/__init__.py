"""Batch-correction methods and their controls. A file's name is its method's."""
