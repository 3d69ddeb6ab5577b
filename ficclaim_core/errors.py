"""The one exception that a user is meant to see."""


class FicClaimError(Exception):
    """A problem that the user can mend. Its message is one line that names the cause and the mend."""


def first_line(error: BaseException) -> str:
    """A library's error, cut to what fits inside a one-line reason."""
    lines = str(error).strip().splitlines()
    return lines[0][:200] if lines else type(error).__name__
