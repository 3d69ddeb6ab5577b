"""What one sentence says by itself, and the step that resolves its pronouns against the story.

Keeping the two apart lets a sentence be parsed once, however many versions of its story there are.
"""

from collections.abc import Sequence
from typing import NamedTuple

from ficclaim_core.text.cast import NARRATOR, Cast, Mention
from ficclaim_core.text.tagging import Token
from modeling_ficver.graphs.graph import Triple

SINGULAR, PLURAL, NAME, PRONOUN, QUALITY = "singular", "plural", "name", "pronoun", "quality"
# "It" and "they" are often about nothing that was named, so they look back only this many sentences.
THING_REACH = 1
_STANDS_FOR = dict.fromkeys(("it", "its", "itself"), SINGULAR) | dict.fromkeys(
    ("they", "them", "their", "themselves"), PLURAL
)
_SUBJECT_FORMS = {
    form: forms.split()[0]
    for forms in ("i me my myself", "we us our", "you your", "he him his", "she her", "it its", "they them their")
    for form in forms.split()
}


class Phrase(NamedTuple):
    text: str
    head: int
    """Where its head word starts in the sentence."""
    kind: str


class Statement(NamedTuple):
    subject: Phrase
    relation: str
    object: Phrase


def resolve(statements: Sequence[Sequence[Statement]], tagged: Sequence[Sequence[Token]], cast: Cast) -> list[Triple]:
    """The story's triples, with each pronoun replaced by what it stands for."""
    triples = []
    latest: dict[str, tuple[str, int]] = {}
    for index, (said, tokens, mentions) in enumerate(zip(statements, tagged, cast.mentions, strict=True)):
        people = {token.start: mention for mention in mentions for token in tokens[mention.first : mention.last]}
        for subject, relation, target in said:
            ends = [_label(phrase, people.get(phrase.head), latest, index) for phrase in (subject, target)]
            triples.append(Triple(ends[0], relation, ends[1], index))
            for phrase in (target, subject):
                if phrase.kind in (SINGULAR, PLURAL) and phrase.head not in people:
                    latest[phrase.kind] = (phrase.text, index)
    return list(dict.fromkeys(triples))


def _label(phrase: Phrase, mention: Mention | None, latest: dict[str, tuple[str, int]], index: int) -> str:
    if mention is not None and phrase.kind != NAME:
        return mention.entity if mention.entity == NARRATOR else mention.entity.removeprefix("the ")
    if phrase.kind != PRONOUN:
        return phrase.text
    thing, seen = latest.get(_STANDS_FOR.get(phrase.text, ""), ("", -THING_REACH - 1))
    return thing if index - seen <= THING_REACH else _SUBJECT_FORMS.get(phrase.text, phrase.text)
