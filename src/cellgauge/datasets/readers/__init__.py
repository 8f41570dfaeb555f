"""Readers of file formats. Each takes a path and options, and gives cells × genes as they are stored."""
