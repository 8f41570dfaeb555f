"""Benchmarks that the workflow cannot hold: whole commands on large files, and a GPU against the CPU."""
