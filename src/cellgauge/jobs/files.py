"""Names of the files that one stage leaves in its folder for another."""

DATASET_FILE = "dataset.h5ad"
PROBLEM_FILE = "problem.h5ad"
TRUTH_FILE = "truth.h5ad"
OUTPUT_FILE = "output.h5ad"
