"""Who is who in a story: names and their forms, pronouns, speakers and narrators. `Story.cast` is the way in."""

from ficclaim_core.text.cast.entities import KINDS, NARRATOR, Cast, Entity, Identities, Mention
from ficclaim_core.text.cast.names import Name, parse_name
from ficclaim_core.text.cast.vocabulary import GIVEN_NAMES, PEOPLE, TITLES, is_nickname

__all__ = [
    "GIVEN_NAMES",
    "KINDS",
    "NARRATOR",
    "PEOPLE",
    "TITLES",
    "Cast",
    "Entity",
    "Identities",
    "Mention",
    "Name",
    "is_nickname",
    "parse_name",
]
