"""The format version that every stored file carries."""

from ficclaim_core.errors import FicClaimError


def require_known_format(found: object, newest: int, name: object) -> None:
    """Refuse the file `name` if it is from a later release, which this one could only misread."""
    if str(found).removesuffix(".0") not in map(str, range(1, newest + 1)):
        raise FicClaimError(
            f"{name}: its format version is {str(found)[:20]}, and this release reads up to {newest}. "
            "Upgrade ficclaim to read a newer format."
        )
