"""The two rule negators that the paper tried and dropped for their grammar. They are here to be compared with."""

from collections.abc import Sequence

from ficclaim_core.text.tagging import Token, tag_sentence
from ficclaim_dataset.negators.words import FULL_FORMS, LOOSE_VERB_ANTONYMS, cased_like, inflect


def toggle_not(sentence: str) -> str:
    """Remove the "not" beside each verb, or put one before it."""
    tokens = tag_sentence(sentence)
    return _toggled(sentence, tokens, _verbs(tokens))


def first_verb_antonym(sentence: str) -> str:
    """Swap the first verb for its antonym or, if it has none, toggle its "not"."""
    tokens = tag_sentence(sentence)
    first = _verbs(tokens)[:1]
    for verb in (tokens[position] for position in first):
        antonym = LOOSE_VERB_ANTONYMS.get(verb.lemma)
        if antonym and verb.text[0].isalpha() and (form := inflect(antonym, verb.tag)):
            return sentence[: verb.start] + cased_like(verb.text, form) + sentence[verb.end :]
    return _toggled(sentence, tokens, first)


def _verbs(tokens: Sequence[Token]) -> list[int]:
    return [position for position, token in enumerate(tokens) if token.tag.startswith("VB")]


def _toggled(sentence: str, tokens: Sequence[Token], verbs: list[int]) -> str:
    changes = {}
    for position in verbs:
        verb = tokens[position]
        beside = [i for i in (position - 1, position + 1) if 0 < i < len(tokens) and tokens[i].lemma == "not"]
        if beside:
            before = tokens[beside[0] - 1]
            changes[before.start] = (tokens[beside[0]].end, FULL_FORMS.get(before.text, before.text))
        elif verb.text[0].isalpha():
            changes[verb.start] = (verb.end, cased_like(verb.text, f"not {verb.text.lower()}"))
        else:
            changes[verb.start] = (verb.end, f"{verb.text} not")
    for start, (end, text) in sorted(changes.items(), reverse=True):
        sentence = sentence[:start] + text + sentence[end:]
    return sentence
