"""Lasting qualities whose values exclude each other: what is wooden is not iron."""

import random
from dataclasses import dataclass

from ficclaim_core.text import cast as characters
from ficclaim_core.text.lexicon import words
from ficclaim_core.text.tagging import Token

PEOPLE = frozenset(characters.PEOPLE) | words("men women child children stranger soldier officer doctor clerk farmer")
BODY_PARTS = words("eye eyes hair beard face hand hands skin lips teeth head arms legs nose feet fingers cheeks body")
# Things of which a story seldom has two alike, so that "the gate" can only be the one that it described.
MEMORABLE = words(
    "gate bridge house cottage hut tower castle church boat ship cart wagon carriage car van truck bicycle horse dog "
    "cat mule pony coat cloak dress gown hat cap scarf shawl apron jacket glove boot ring necklace medal watch crown "
    "key sword knife box chest bag suitcase trunk envelope book notebook lamp lantern candle bottle cup bowl table "
    "desk chair couch bed curtain carpet blanket mirror clock bell flag kite ribbon son daughter sister brother"
)
VAGUE_NOUNS = words(
    "thing one time way day night week month year hour minute second moment while bit part side end other deal "
    "number amount sky light air world life voice look smile sigh breath story people place word step mile foot "
    "inch dollar pound water blood silence idea problem question morning evening sun moon sea size distance length "
    "scale kind sort case matter difference mistake pause noise sound grin group crowd piece pair lot share sum "
    "franc buck cent price metre meter yard degree rouble copeck shilling"
)


@dataclass(frozen=True)
class Quality:
    name: str
    kind: str
    weights: dict[tuple[str, ...], int]
    """Groups of words near enough to describe the same thing, and how often training stories state each."""
    deniable: bool = True

    def has(self, value: str) -> bool:
        return any(value in group for group in self.weights)

    def usual_word(self, value: str) -> str:
        """Both versions of an edit use these, as a rare synonym would mark the true one."""
        return next(group[0] for group in self.weights if value in group)

    def draw_clashing(self, value: str, rng: random.Random) -> str | None:
        """A value that excludes `value`, or at times None, so that each word is the false one as often as the true."""
        others = {group[0]: weight for group, weight in self.weights.items() if value not in group}
        most = sum(self.weights.values()) - min(self.weights.values())
        if rng.random() * most >= sum(others.values()):
            return None
        return rng.choices(list(others), list(others.values()))[0]


def _quality(name: str, kind: str, groups: str, deniable: bool = True) -> Quality:
    pairs = (group.split(":") for group in groups.split())
    return Quality(name, kind, {tuple(group.split("/")): int(weight) for group, weight in pairs}, deniable)


_COLOUR = _quality(
    "colour", "object", "red/crimson/scarlet:70 black:58 white:57 grey/gray:18 yellow:15 blue:11 green:9 brown:7"
)
_EYES = _quality("colour", "appearance", "dark/brown/hazel/black:12 blue:4 grey/gray:2 green:2")
_HAIR = _quality(
    "colour", "appearance", "grey/gray/white/silver:12 fair/blond/blonde/golden:10 dark/black/brown:7 red:3"
)
_MATERIAL = _quality("material", "object", "metal/iron/steel:31 glass/crystal:20 wooden/oak:19 stone/marble:13", False)
_PRECIOUS = _quality("material", "object", "golden/gold:26 silver:10 brass/copper/bronze:7")
_CLOTH = _quality("material", "object", "leather:12 silk/satin:9 cotton/linen:3")
_SIZE = _quality("size", "object", "large/huge/big/enormous/massive/giant/vast:120 small/tiny:77")
_SHAPE = _quality("shape", "object", "round/circular:12 square:4")
_WIDTH = _quality("width", "object", "wide/broad:18 narrow:5")
_NUMBER = _quality("number", "number", "two:123 three:34 four:13 five:13 twelve:9 six:7 ten:7 seven:5 eight:2", False)
_AGE = _quality("age", "appearance", "old/elderly/aged:83 young:42")
_HEIGHT = _quality("height", "appearance", "tall:10 short:3")
_BUILD = _quality("build", "appearance", "fat/stout/plump:6 thin/skinny/slender/lean:3")
_OF_PEOPLE = (_AGE, _HEIGHT, _BUILD)
_OF_THINGS = (_COLOUR, _MATERIAL, _PRECIOUS, _CLOTH, _SIZE, _SHAPE, _WIDTH)


def quality_of(word: str, noun: Token | None) -> Quality | None:
    """The quality that `word` gives to `noun`, or to a named character if there is no noun."""
    if noun is None:
        possible: tuple[Quality, ...] = _OF_PEOPLE
    elif noun.text in ("eyes", "hair", "beard"):
        possible = (_EYES if noun.text == "eyes" else _HAIR,)
    else:
        possible = _OF_PEOPLE if noun.lemma in PEOPLE else _OF_THINGS
        possible += (_NUMBER,) if noun.tag == "NNS" else ()
    return next((quality for quality in possible if quality.has(word)), None)
