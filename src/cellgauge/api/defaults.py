"""What `integrate` and `impute` do unless told otherwise. The command's help imports this, so it imports nothing."""

# By task, and by whether there are labels.
METHODS = {
    ("integration", True): "imaae",
    ("integration", False): "harmony",
    ("imputation", True): "scmultigan",
    ("imputation", False): "scmultigan",
}
VARIABLE_GENES = 2000
