"""The two papers' networks. Needs torch, NumPy and SciPy only."""
