"""What the commands do unless told otherwise. Their help imports this, so it imports nothing."""

# By task, and by whether there are labels.
METHODS = {
    ("integration", True): "imaae",
    ("integration", False): "harmony",
    ("imputation", True): "scmultigan",
    ("imputation", False): "scmultigan",
}
VARIABLE_GENES = 2000

# `benchmark` keeps to these so that it ends within five minutes on two cores.
BENCHMARK_METHODS = {
    "integration": ("uncorrected", "imaae", "harmony", "mnn", "combat"),
    "imputation": ("raw", "scmultigan", "enhance", "magic", "diffusion"),
}
BENCHMARK_CELLS = {"integration": 3000, "imputation": 1000}
BENCHMARK_SEEDS = 3
