"""`cellgauge benchmark`: the fair protocol on a user's data alone, as a config for the workflow."""
