"""The model of `scmultigan-calibrated`, which needs no network."""
