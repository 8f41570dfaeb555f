"""What the commands do unless told otherwise. Their help imports this, so it imports nothing."""

# By task, and by whether there are labels.
METHODS = {
    ("integration", True): "imaae-robust",
    ("integration", False): "imaae-robust",
    ("imputation", True): "scmultigan-calibrated",
    ("imputation", False): "scmultigan-calibrated",
}
# The methods whose models can be saved and applied to new cells.
SAVABLE = {"integration": ("imaae",), "imputation": ("scmultigan-calibrated", "scmultigan")}
VARIABLE_GENES = 2000

# `benchmark` keeps to these so that it is quick on two cores.
BENCHMARK_METHODS = {
    "integration": ("uncorrected", "imaae-robust", "imaae", "harmony", "mnn", "combat"),
    "imputation": ("raw", "scmultigan-calibrated", "scmultigan", "enhance", "magic", "diffusion"),
}
BENCHMARK_CELLS = {"integration": 3000, "imputation": 1000}
BENCHMARK_SEEDS = 3
