"""Datasets: their catalog entries, downloads, readers and simulators."""
