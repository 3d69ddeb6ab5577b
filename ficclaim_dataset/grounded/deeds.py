"""Grounded edits that deny a deed: one that the character did or, harmlessly, one that somebody else did."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ficclaim_core.text.cast import NARRATOR, PEOPLE, Cast
from ficclaim_core.text.lexicon import FEMALE, MALE, NEGATIONS, SPEECH_VERBS, words
from ficclaim_core.text.story import Story
from ficclaim_core.text.tagging import Token
from ficclaim_dataset.grounded.edits import Edit
from ficclaim_dataset.negators.clauses import Clause, asserted_clauses
from ficclaim_dataset.negators.words import SUBORDINATORS, inflect, verb_lemma

LONGEST_DEED = 9
_PRONOUNS = {MALE: "he", FEMALE: "she"}
_POSSESSIVES = {"I": "my", "he": "his", "she": "her", "we": "our"}
_WHOSE = "WHOSE"
_DENIALS = ("though {} never", "although {} not once", "though {} not", "even though {} never")
# States, and things that anybody in a scene may have done as well.
_NOT_DEEDS = SPEECH_VERBS | words("be have do seem look see hear feel know want like need watch get become mean")
_IN_A_DEED = words("DT IN TO RP RB CD POS NN NNS NNP JJ")


@dataclass(frozen=True)
class Action:
    """A sentence of plain narration in which a person does something."""

    index: int
    pronoun: str
    name: str | None
    past: bool
    deed: str | None
    """As it would follow "had", with a mark for the possessive: "taken the key from WHOSE pocket"."""


def find_actions(story: Story) -> list[Action]:
    actions, cast = [], story.cast
    for index, (tokens, quoted) in enumerate(zip(story.tokens, story.spoken, strict=True)):
        if tokens[-1].text != "." or any(quoted) or any(token.tag == "SYM" for token in tokens):
            continue
        clause = next(asserted_clauses(tokens), None)
        if clause is None or clause.tense == "MD" or tokens[clause.verb].lemma in ("be", "have", "do"):
            continue
        if tokens[-2].tag == "." or verb_lemma(tokens[clause.verb].text, clause.tense) in SPEECH_VERBS:
            continue
        subject = " ".join(token.text for token in tokens[clause.subject.start : clause.subject.stop])
        mention = next((each for each in cast.mentions[index] if each.last == clause.subject.stop), None)
        name = mention.entity if mention and not mention.is_pronoun and len(clause.subject) <= 3 else None
        pronoun = _pronoun_of(name, cast) if name else subject if subject == "I" else subject.lower()
        if pronoun in _POSSESSIVES and (" and " not in subject):
            deed = _deed(story[index].text, tokens, clause, _POSSESSIVES[pronoun])
            actions.append(Action(index, pronoun, name, clause.tense == "VBD", deed))
    return actions


def denials(
    sentences: Sequence[str], cast: Cast, actions: list[Action], strangers: list[str], rng: random.Random
) -> Iterator[Edit]:
    """A harmless deed is another character's or, failing that, one of `strangers`, which are from other stories.

    Both versions therefore deny a real sentence's words, and nothing in them shows which is the error.
    """
    for action in (action for action in actions if action.deed):
        hosts = [
            host for host in actions if _is_same_person(action, host, cast) and "though" not in sentences[host.index]
        ]
        own = {other.deed.split()[0] for other in actions if other.deed and other.pronoun == action.pronoun}
        near = [other.deed for other in actions if other.deed and {other.pronoun, action.pronoun}.isdisjoint({"we"})]
        others = [deed for deed in near if deed.split()[0] not in own]
        others = others if len(others) > 2 else [deed for deed in strangers if deed.split()[0] not in own]
        if not (hosts and others):
            continue
        host = rng.choice(hosts)
        auxiliary = "had" if host.past else "has" if host.pronoun in _PRONOUNS.values() else "have"
        opening = f"{sentences[host.index][:-1]}, {rng.choice(_DENIALS).format(f'{host.pronoun} {auxiliary}')}"
        deeds = (str(action.deed), rng.choice(others))
        broken, sound = (f"{opening} {deed.replace(_WHOSE, _POSSESSIVES[host.pronoun])}." for deed in deeds)
        # "She" did the deed and "Mara" denies it, so the sentence that says who she is counts as evidence too.
        naming = _last_named(action, cast) if host.name and not action.name else None
        evidence = (action.index,) if naming is None else (naming[0], action.index)
        yield Edit("event", host.index, broken, sound, evidence, len(evidence))


def _pronoun_of(name: str, cast: Cast) -> str | None:
    gender = cast.entities[name].gender if name in cast.entities else PEOPLE.get(name.removeprefix("the "))
    return _PRONOUNS.get(gender or "")


def _named(pronoun: str, index: int, cast: Cast) -> set[str]:
    """Those named in a sentence whom `pronoun` could stand for."""
    names = {mention.entity for mention in cast.mentions[index] if not mention.is_pronoun} - {NARRATOR}
    return {name for name in names if _pronoun_of(name, cast) == pronoun}


def _last_named(action: Action, cast: Cast) -> tuple[int, set[str]] | None:
    earlier = ((index, _named(action.pronoun, index, cast)) for index in reversed(range(action.index)))
    return next(((index, names) for index, names in earlier if names), None)


def _is_same_person(action: Action, host: Action, cast: Cast) -> bool:
    """Whether `host` comes later and is surely about the same person: both name her, or nobody else is in view."""
    if host.index <= action.index + 1 or host.pronoun != action.pronoun:
        return False
    if action.pronoun not in _PRONOUNS.values() or (action.name and action.name == host.name):
        return True
    naming = None if action.name else _last_named(action, cast)
    between = [_named(action.pronoun, index, cast) for index in range(action.index, host.index + 1)]
    return len(set().union(*between, naming[1] if naming else ())) <= (1 if naming or action.name else 0)


def _deed(sentence: str, tokens: Sequence[Token], clause: Clause, possessive: str) -> str | None:
    rest = list(tokens[clause.verb + 1 : clause.end])
    ends = (
        i for i, token in enumerate(rest) if token.tag == "CC" or token.lemma in SUBORDINATORS | {"before", "after"}
    )
    rest = rest[: next(ends, len(rest))]
    lemma = verb_lemma(tokens[clause.verb].text, clause.tense)
    simple = all((token.tag in _IN_A_DEED or token.text == possessive) and token.lemma != "that" for token in rest)
    if not (lemma and simple and 2 <= len(rest) <= LONGEST_DEED and rest[-1].tag in ("NN", "NNS")):
        return None
    lemmas = {token.lemma for token in tokens[: clause.end]}
    if lemma in _NOT_DEEDS or lemmas & {*NEGATIONS, "nothing", "almost", "nearly", "hardly", "if"}:
        return None
    text = f"{inflect(lemma, 'VBN')} {sentence[rest[0].start : rest[-1].end]}"
    return text.replace(f" {possessive} ", f" {_WHOSE} ")
