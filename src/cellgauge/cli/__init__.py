"""The `cellgauge` command. Libraries are imported inside each command, so that `--help` is quick."""
