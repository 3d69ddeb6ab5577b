"""The exception of this package, which imports no other of ours."""


class HubError(OSError):
    """One line that names the cause and the mend. It is an `OSError`, as the Hub client's own errors are."""
