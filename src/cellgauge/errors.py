"""The two errors whose message is meant for the user as it stands."""


class InputError(ValueError):
    """Data or configuration that cannot be used. The message names the cause and the remedy."""


class SkipError(Exception):
    """A step that does not apply here. It is recorded as skipped, with this message as the reason."""
