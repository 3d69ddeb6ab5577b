"""Format versions, for the files that a writer keeps from one draft to the next."""

from ficclaim_core.errors import FicClaimError


def require_known_format(found: object, newest: int, name: str) -> None:
    """Refuse a file from a later release, which this one could only misread."""
    if str(found).removesuffix(".0") not in map(str, range(1, newest + 1)):
        raise FicClaimError(
            f"{name}: its format version is {found}, and this plotcheck reads up to {newest}. Upgrade FicClaim."
        )
