"""Grounded edits by rule: a detail that the story gave is repeated later on, rightly or wrongly."""

import random
from collections.abc import Iterator, Sequence

from ficclaim_core.text.cast import Cast
from ficclaim_core.text.story import Story
from ficclaim_core.text.tagging import Token, tag_sentence
from ficclaim_dataset.grounded.deeds import denials, find_actions
from ficclaim_dataset.grounded.edits import Edit
from ficclaim_dataset.grounded.facts import Sentences, StatedQuality, find_facts, is_head_noun
from ficclaim_dataset.grounded.qualities import BODY_PARTS, MEMORABLE, PEOPLE

NEGATED_SHARE = 0.3
# Further apart than this, "the door" is too often another door.
REACH = 40
# Where the story never returns to a thing, one of these brings it back to somebody's mind.
_REMINDERS = ("thinking of", "remembering", "still thinking about", "picturing", "recalling")

Place = tuple[int, int, int]
"""A sentence's index, and the first and last of some of its tokens."""


def edits_by_rule(stories: Sequence[Sequence[str]], randoms: Sequence[random.Random]) -> list[list[Edit]]:
    """The edits of each story. The stories lend each other deeds to deny, so they must be of one split."""
    analysed = [Story.from_texts(sentences) for sentences in stories]
    actions = [find_actions(story) for story in analysed]
    found = []
    for sentences, story, own, rng in zip(stories, analysed, actions, randoms, strict=True):
        tagged, cast = story.tokens, story.cast
        strangers = [action.deed for other in actions if other is not own for action in other if action.deed]
        hosts = [action.index for action in own]
        edits = [_edit(fact, sentences, tagged, cast, hosts, rng) for fact in find_facts(tagged, cast)]
        found.append([*filter(None, edits), *denials(sentences, cast, own, strangers, rng)])
    return found


def _edit(
    fact: StatedQuality, sentences: Sequence[str], tagged: Sentences, cast: Cast, hosts: list[int], rng: random.Random
) -> Edit | None:
    wrong = fact.quality.draw_clashing(fact.value, rng)
    if wrong is None or (fact.thing in BODY_PARTS and fact.owner != "my"):
        return None
    deny = fact.quality.deniable and rng.random() < NEGATED_SHARE
    true = fact.quality.usual_word(fact.value)
    values = (true, wrong) if deny else (wrong, true)
    mentions = list(_mentions_of_character(fact, tagged, cast) if fact.named else _mentions_of_noun(fact, tagged))
    later = [index for index in hosts if 0 < index - fact.evidence[-1] <= REACH and fact.thing not in sentences[index]]
    if mentions:
        index, first, last = rng.choice(mentions)
        sentence, tokens = sentences[index], tagged[index]
    elif later and (fact.thing in MEMORABLE or fact.thing.removesuffix("s") in MEMORABLE):
        index = rng.choice(later)
        sentence = f"{sentences[index][:-1]}, {rng.choice(_REMINDERS)} the {fact.thing}."
        tokens = tag_sentence(sentence)
        first, last = len(tokens) - 2, len(tokens) - 1
    else:
        return None
    broken, sound = (_reworded(sentence, tokens, first, last, fact, value, deny) for value in values)
    return Edit(fact.quality.kind, index, broken, sound, fact.evidence, len(fact.evidence), fact.thing)


def _mentions_of_noun(fact: StatedQuality, tagged: Sentences) -> Iterator[Place]:
    """Later "the gate" or "her sons", until the story brings in another such thing."""
    for index in range(fact.evidence[-1] + 1, min(len(tagged), fact.evidence[-1] + 1 + REACH)):
        tokens = tagged[index]
        for position in range(1, len(tokens)):
            if tokens[position].text != fact.thing or not is_head_noun(tokens, position):
                continue
            before = [token.lemma for token in tokens[max(0, position - 2) : position]]
            if {"a", "an", "another", "other", "second", "new"} & set(before):
                return
            restricted = tokens[position + 1 : position + 2] and tokens[position + 1].tag in ("WP", "WDT", "POS", "PRP")
            if before[-1] == (fact.owner or "the") and not restricted:
                yield index, position, position + 1


def _mentions_of_character(fact: StatedQuality, tagged: Sentences, cast: Cast) -> Iterator[Place]:
    """Later mentions by name, as the subject of a verb."""
    for index in range(fact.evidence[-1] + 1, len(tagged)):
        tokens = tagged[index]
        for first, last, entity, _, is_name, _ in cast.mentions[index]:
            opens = first == 0 or tokens[first - 1].tag in (",", "CC", "SYM")
            acts = last < len(tokens) and tokens[last].tag in ("VBD", "VBZ") and tokens[last].text[0].isalpha()
            if entity == fact.thing and is_name and opens and acts:
                yield index, first, last


def _reworded(
    sentence: str, tokens: Sequence[Token], first: int, last: int, fact: StatedQuality, value: str, deny: bool
) -> str:
    start, end = tokens[first].start, tokens[last - 1].end
    if not (fact.named or deny):
        return f"{sentence[:start]}{value} {sentence[start:]}"
    present = sum(token.tag in ("VBZ", "VBP") for token in tokens) > sum(token.tag == "VBD" for token in tokens)
    plural = fact.part == "eyes" or fact.plural
    verb = (("was", "were"), ("is", "are"))[present][plural]
    subject = f"whose {fact.part}" if fact.part else "who" if fact.named or fact.thing in PEOPLE else "which"
    closing = "" if sentence[end : end + 1] in ("", *",.;:!?") else ","
    return f"{sentence[:end]}, {subject} {verb} {'not ' * deny}{value}{closing}{sentence[end:]}"
