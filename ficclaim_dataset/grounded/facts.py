"""The lasting details that a story states, found by shallow patterns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ficclaim_core.text.cast import Cast
from ficclaim_core.text.tagging import Token
from ficclaim_dataset.grounded.qualities import PEOPLE, VAGUE_NOUNS, Quality, quality_of

Sentences = Sequence[Sequence[Token]]


@dataclass(frozen=True)
class StatedQuality:
    """`thing` is a noun or, if `named`, a character. With a `part`, the quality is of that character's eyes or hair."""

    thing: str
    quality: Quality
    value: str
    evidence: tuple[int, ...]
    named: bool = False
    part: str | None = None
    owner: str | None = None
    plural: bool = False


def find_facts(tagged: Sentences, cast: Cast) -> list[StatedQuality]:
    """Each detail at its first statement. One with two values is left out: there are two such things, or it changed."""
    stated = defaultdict(list)
    for fact in [*_facts_of_nouns(tagged), *_facts_of_characters(tagged, cast)]:
        stated[fact.thing, fact.quality.name, fact.part].append(fact)
    return [alike[0] for alike in stated.values() if len({fact.value for fact in alike}) == 1]


def is_head_noun(tokens: Sequence[Token], position: int) -> bool:
    following = tokens[position + 1] if position + 1 < len(tokens) else None
    modifies = following is not None and (following.tag.startswith("NN") or following.lemma in ("of", "-", "'s"))
    return tokens[position].tag in ("NN", "NNS") and tokens[position].text.islower() and not modifies


def _facts_of_nouns(tagged: Sentences) -> Iterator[StatedQuality]:
    """From phrases such as "a tall, wooden gate" and "her three sons"."""
    for index, tokens in enumerate(tagged):
        for position, noun in enumerate(tokens):
            if not is_head_noun(tokens, position) or noun.lemma in VAGUE_NOUNS:
                continue
            first = position
            while first and (tokens[first - 1].tag in ("JJ", "CD") or quality_of(tokens[first - 1].text, noun)):
                first -= 1
            opener = tokens[first - 1] if first else None
            if opener and opener.lemma in ("no", "any", "every", "and", "or", "like", "-", "as", "of", "those"):
                continue
            if any(token.lemma in ("not", "like", "if", "as") for token in tokens[max(0, first - 4) : first]):
                continue
            owner = opener.lemma if opener and opener.tag == "PRP$" else None
            for token in [*tokens[first:position], *(_predicate(tokens, position) if opener else ())]:
                if quality := quality_of(token.text, noun):
                    yield StatedQuality(
                        noun.text, quality, token.text.lower(), (index,), owner=owner, plural=noun.tag == "NNS"
                    )


def _predicate(tokens: Sequence[Token], noun: int) -> Sequence[Token]:
    """The adjective of "the gate was narrow", if the phrase ends there."""
    following = tokens[noun + 1 : noun + 4]
    ends = len(following) == 3 and following[0].lemma == "be" and following[2].text in (".", ",", "and")
    return following[1:2] if ends and noun == 1 else ()


def _facts_of_characters(tagged: Sentences, cast: Cast) -> Iterator[StatedQuality]:
    """From "Mara was tall" and "her green eyes". A pronoun's fact needs the sentence that names her too."""
    for index, (tokens, mentions) in enumerate(zip(tagged, cast.mentions, strict=True)):
        for mention in mentions:
            entity = cast.entities.get(mention.entity)
            if entity is None or entity.gender is None:
                continue
            evidence: tuple[int, ...] = (index,)
            if mention.is_pronoun and _named_in(cast, index) != {entity.name}:
                if index == 0 or _named_in(cast, index) or _named_in(cast, index - 1) != {entity.name}:
                    continue
                evidence = (index - 1, index)
            if described := _description(tokens[mention.first], tokens[mention.last : mention.last + 6]):
                yield StatedQuality(entity.name, *described[:2], evidence, named=True, part=described[2])


def _named_in(cast: Cast, index: int) -> set[str]:
    return {mention.entity for mention in cast.mentions[index] if not mention.is_pronoun}


def _description(subject: Token, after: Sequence[Token]) -> tuple[Quality, str, str | None] | None:
    if not (subject.tag == "PRP$" or (after and after[0].lemma in ("be", "have", "'s"))):
        return None
    skipped = ("be", "have", "'s", "a", "an", "very")
    rest = [token for token in after if token.lemma not in skipped]
    for part, value in (rest[:2], rest[1::-1]) if len(rest) > 1 else ():
        if part.text in ("eyes", "hair") and (quality := quality_of(value.text, part)):
            return quality, value.text, part.text
    if subject.tag != "PRP$" and after[0].lemma == "be" and rest:
        ends = len(rest) == 1 or rest[1].text in (",", ".", "and") or rest[1].lemma in PEOPLE
        if ends and (quality := quality_of(rest[0].text, None)):
            return quality, rest[0].text, None
    return None
