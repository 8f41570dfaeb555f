"""Methods as the workflow sees them: the contract, the runner, and one file a method."""
