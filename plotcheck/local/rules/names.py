"""Names that drift."""

import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher

from ficclaim_core.text.cast import TITLES
from ficclaim_core.text.tagging import is_common_word
from plotcheck.local.rules.clash import Clash, Reading

LEAST_LIKENESS = 0.8
MOST_USES_OF_A_SLIP = 2
LEAST_USES_OF_A_NAME = 2
# Endings that make another word of a name on purpose: a plural, a pet name, a people, a woman's form.
_ENDING = re.compile(r"(?:e?s|'s|ie|e?y|i?an?s?|ish|ese|ic|o|i|m[ae]n)$")
_CRY = re.compile(r"(.)\1\1")


def drifting_names(reading: Reading) -> Iterator[Clash]:
    """A name used once or twice that is all but the name of someone established, who is never beside it."""
    uses = _name_uses(reading)
    established = defaultdict(list)
    for name, indices in uses.items():
        if len(indices) >= LEAST_USES_OF_A_NAME:
            established[_sound(name)].append(name)
    for slip, indices in uses.items():
        for name in established[_sound(slip)] if len(indices) <= MOST_USES_OF_A_SLIP else ():
            before = [index for index in uses[name] if index < indices[0]]
            is_rarer = len(uses[name]) > len(indices) and not set(indices) & set(uses[name])
            if before and is_rarer and _is_misspelling(slip, name):
                yield Clash(
                    before[0], indices[0], "name", f"The name is {name} elsewhere and {slip} here.", (slip, name)
                )
                break


def _name_uses(reading: Reading) -> dict[str, list[int]]:
    """Where each word of a person's name stands. Speech is left out of the rare ones, for dialect bends names."""
    story, uses, narrated = reading.story, defaultdict(list), set()
    for index, mentions in enumerate(story.cast.mentions):
        for mention in mentions:
            entity = story.cast.entities.get(mention.entity)
            for position in range(mention.first, mention.last) if entity and mention.is_name else ():
                word = story.tokens[index][position].text
                if word.lower() not in TITLES and word.isalpha() and len(word) > 3 and not is_common_word(word):
                    uses[word].append(index)
                    if not story.spoken[index][position]:
                        narrated.add(word)
    return {word: indices for word, indices in uses.items() if word in narrated or len(indices) > MOST_USES_OF_A_SLIP}


def _sound(name: str) -> str:
    """The consonants, roughly as heard: Katherine and Catharine share them, Morton and Norton do not."""
    spelled = name.lower().replace("ph", "f").replace("ck", "k").translate(str.maketrans("czv", "ksf"))
    return spelled[0] + re.sub(r"(.)\1+", r"\1", re.sub("[aeiouyh]", "", spelled[1:]))


def _is_misspelling(slip: str, name: str) -> bool:
    stems = {name, _ENDING.sub("", name)}
    is_derived = slip in stems or _ENDING.sub("", slip) in stems or slip == f"{name}s"
    return not is_derived and not _CRY.search(slip) and SequenceMatcher(None, slip, name).ratio() >= LEAST_LIKENESS
