"""Figures, drawn from the stored tables alone. A figure is a page of panels, listed in config/figures.yaml."""
