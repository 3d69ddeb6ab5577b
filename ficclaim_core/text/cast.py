"""Who is in a story and who each sentence is about: names, their aliases, and pronouns resolved by recency."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ficclaim_core.text.lexicon import FEMALE, MALE, MONTHS, WEEKDAYS, by_gender
from ficclaim_core.text.tagging import Token, is_common_word

NARRATOR = "the narrator"
# A pronoun looks back this many sentences for someone to stand for.
PRONOUN_REACH = 12

TITLES = by_gender(
    "mr. mr sir lord uncle king prince count duke baron monsieur master don father brother",
    "mrs. mrs ms. ms miss lady aunt queen princess countess duchess madame mme. mlle. mother sister",
) | dict.fromkeys(("dr.", "doctor", "captain", "colonel", "major", "professor", "sergeant", "inspector"), "")
PEOPLE = by_gender(
    "man boy father dad son brother husband uncle grandfather nephew king prince gentleman lad fellow guy",
    "woman girl mother mom mum daughter sister wife aunt grandmother niece queen princess lady widow maid witch",
)
_PRONOUNS = by_gender("he him his himself", "she her hers herself")
_FIRST_PERSON = frozenset(("i", "me", "my", "mine", "myself"))
_NOT_NAMES = frozenset([*WEEKDAYS, *MONTHS, *"god oh ah o ok okay yeah hey christmas heaven".split()])
_PLACE_PREPOSITIONS = frozenset(("in", "at", "near", "into", "across", "through"))
_WHERE = _PLACE_PREPOSITIONS | {"from", "toward", "towards", "up", "down"}
_SPEECH = frozenset("say ask answer reply cry whisper shout remark laugh nod smile".split())
_PLACE_NAME = re.compile(r"^(?:Lake|Mount) | (?:Street|Road|Avenue|Square|Yard|Hotel|Inn|Islands?|River|Bay|Point)$")


class Mention(NamedTuple):
    """Tokens `first` up to `last` of a sentence, which stand for `entity`."""

    first: int
    last: int
    entity: str
    is_pronoun: bool


@dataclass
class Entity:
    name: str
    forms: Counter[str] = field(default_factory=Counter)
    """How often each wording of the name occurs."""
    gender: str | None = None
    kind: str = "thing"
    """`person`, `place`, or `thing` where the text leaves it open."""
    is_place: bool = False

    @property
    def count(self) -> int:
        return self.forms.total()


@dataclass
class Cast:
    entities: dict[str, Entity]
    """The named people, places and things, by name."""
    mentions: list[list[Mention]]
    """For each sentence. An entity is a name, `the narrator`, or a description such as `the widow`."""


def find_cast(sentences: Sequence[Sequence[Token]], paragraphs: Sequence[int] | None = None) -> Cast:
    """The cast of a story, from its tagged sentences and, if known, the paragraph number of each."""
    proper = _proper_words(sentences)
    runs = [list(_name_runs(tokens, proper)) for tokens in sentences]
    forms = Counter(_words(tokens, run) for tokens, found in zip(sentences, runs, strict=True) for run in found)
    names = _merge_aliases(forms)
    entities = {name: Entity(name) for name in names.values()}
    for form, count in forms.items():
        entities[names[form]].forms[" ".join(form)] += count
    named = [
        [Mention(*run, names[_words(tokens, run)], False) for run in found]
        for tokens, found in zip(sentences, runs, strict=True)
    ]
    _describe(entities, sentences, named)
    return Cast(entities, _resolve(entities, sentences, named, quoted_tokens(sentences, paragraphs)))


def quoted_tokens(sentences: Sequence[Sequence[Token]], paragraphs: Sequence[int] | None = None) -> list[list[bool]]:
    """For each token, whether it stands inside quotation marks. A new paragraph starts outside them."""
    result, inside = [], False
    for index, tokens in enumerate(sentences):
        if paragraphs is not None and index and paragraphs[index] != paragraphs[index - 1]:
            inside = False
        flags = []
        for position, token in enumerate(tokens):
            before = tokens[position - 1] if position else None
            spaced = before is None or before.end < token.start
            if token.text in '"“”':
                inside = token.text == "“" or (token.text == '"' and spaced and position + 1 < len(tokens))
            elif token.text in "'‘" and spaced and token is not tokens[-1] and tokens[position + 1].text[0].isupper():
                inside = True
            elif token.text in "'’" and before is not None and before.text in ",.!?" and not _has_double(tokens):
                inside = False
            flags.append(inside)
        result.append(flags)
    return result


def _has_double(tokens: Sequence[Token]) -> bool:
    return any(token.text in '"“”' for token in tokens)


def _words(tokens: Sequence[Token], run: tuple[int, int]) -> tuple[str, ...]:
    return tuple(token.text for token in tokens[run[0] : run[1]])


def _proper_words(sentences: Sequence[Sequence[Token]]) -> set[str]:
    """Words that are capitalised where grammar does not ask for it, or that English does not otherwise have."""
    capital: Counter[str] = Counter()
    lower: Counter[str] = Counter()
    for tokens in sentences:
        for position, token in enumerate(tokens):
            if token.text.islower():
                lower[token.text] += 1
            elif token.tag.startswith("NNP") and not token.text.isupper() and token.text.lower() not in _NOT_NAMES:
                follows_word = position > 0 and tokens[position - 1].text not in "\"“‘'(.!?:—*_"
                capital[token.text] += follows_word or not is_common_word(token.text)
    return {word for word, count in capital.items() if 3 * count >= lower[word.lower()]}


def _name_runs(tokens: Sequence[Token], proper: set[str]) -> Iterator[tuple[int, int]]:
    first = None
    for position, token in enumerate([*tokens, None]):
        is_title = token is not None and token.text.istitle() and token.text.lower() in TITLES
        if is_title or (token is not None and token.text in proper):
            first = position if first is None else first
        elif first is not None:
            if position - first > 1 or tokens[first].text.lower() not in TITLES:
                yield first, position
            first = None


def _merge_aliases(forms: Counter[tuple[str, ...]]) -> dict[tuple[str, ...], str]:
    """Each form's name. A short form joins a longer one only when no other form competes for it."""
    holding = defaultdict(list)
    for form in forms:
        for word in form:
            holding[word].append(form)
    groups = {form: form for form in forms}
    for form in sorted(forms, key=len, reverse=True):
        core = tuple(word for word in form if word.lower() not in TITLES)
        # Mr. John Smith is John Smith, but Mrs. John Smith is not.
        if len(core) > 1 and not form[0].startswith("Mrs"):
            groups[form] = core
        if len(core) != 1:
            continue
        longer = Counter[tuple[str, ...]]()
        for other in holding[core[0]]:
            same_title = len(form) == 1 or other[0] == form[0]
            if len(other) > len(form) and same_title:
                longer[groups[other]] += forms[other]
        if longer and (best := longer.most_common(1)[0])[1] > 0.7 * longer.total():
            groups[form] = best[0]
    members = defaultdict(list)
    for form, group in groups.items():
        members[group].append(form)
    return {form: " ".join(max(members[group], key=forms.__getitem__)) for form, group in groups.items()}


def _describe(entities: dict[str, Entity], sentences: Sequence[Sequence[Token]], named: list[list[Mention]]) -> None:
    """Set each entity's gender from its title or the pronouns that follow it, and tell places from people."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for index, (tokens, mentions) in enumerate(zip(sentences, named, strict=True)):
        for position, mention in enumerate(mentions):
            tally = votes[mention.entity]
            before = tokens[mention.first - 1].lemma if mention.first else ""
            if gender := TITLES.get(tokens[mention.first].text.lower()) or PEOPLE.get(before):
                tally[gender] += 5
            lemmas = [token.lemma for token in tokens[max(0, mention.first - 2) : mention.first]]
            after = tokens[mention.last].lemma if mention.last < len(tokens) else ""
            tally["speaks"] += before in _SPEECH or after in _SPEECH
            tally["where"] += (lemmas[0] if lemmas[1:] == ["the"] else before) in _WHERE and after != "'s"
            tally["article"] += before in ("the", "a", "an")
            if before in _PLACE_PREPOSITIONS:
                tally["place"] += 1
                continue
            if position + 1 < len(mentions):
                following = list(tokens[mention.last : mentions[position + 1].first])
            else:
                following = [*tokens[mention.last :], *(sentences[index + 1][:1] if index + 1 < len(named) else ())]
            # Past a quotation mark, a pronoun is usually the speaker's.
            pronoun = next((t.lemma for t in following if t.lemma in _PRONOUNS or t.text in '"“”'), "")
            if pronoun in _PRONOUNS and pronoun != "him":
                tally[_PRONOUNS[pronoun]] += 1
    for name, entity in entities.items():
        male, female = votes[name][MALE], votes[name][FEMALE]
        entity.is_place = votes[name]["place"] > max(0.3 * entity.count, male, female)
        if male != female and not entity.is_place:
            entity.gender = MALE if male > female else FEMALE
        entity.kind = _kind(entity, votes[name])


def _kind(entity: Entity, votes: Counter[str]) -> str:
    if any(form.split()[0].lower() in TITLES for form in entity.forms) or votes["speaks"] > votes["where"]:
        return "person"
    if entity.is_place or votes["where"] > 0.3 * entity.count or any(map(_PLACE_NAME.search, entity.forms)):
        return "place"
    return "person" if entity.gender and votes["article"] < 0.2 * entity.count else "thing"


def _resolve(
    entities: dict[str, Entity],
    sentences: Sequence[Sequence[Token]],
    named: list[list[Mention]],
    quoted: list[list[bool]],
) -> list[list[Mention]]:
    latest: dict[str, tuple[str, int]] = {}
    result = []
    for index, tokens in enumerate(sentences):
        names = {mention.first: mention for mention in named[index]}
        in_name = {position for mention in named[index] for position in range(mention.first, mention.last)}
        mentions = []
        # The first person of each gender in a sentence is usually its subject, and stays in focus.
        settled: set[str] = set()
        for position, token in enumerate(tokens):
            gender = None
            if position in names:
                mentions.append(names[position])
                gender = entities[names[position].entity].gender
            elif token.lemma in _FIRST_PERSON and not quoted[index][position]:
                mentions.append(Mention(position, position + 1, NARRATOR, True))
            elif token.lemma in _PRONOUNS:
                entity, seen = latest.get(_PRONOUNS[token.lemma], ("", -PRONOUN_REACH - 1))
                if index - seen <= PRONOUN_REACH:
                    mentions.append(Mention(position, position + 1, entity, True))
                    gender = _PRONOUNS[token.lemma]
            elif token.tag != "NNS" and token.lemma in PEOPLE and position not in in_name and position + 1 not in names:
                mentions.append(Mention(position, position + 1, f"the {token.lemma}", False))
                gender = PEOPLE[token.lemma]
            if gender and gender not in settled and not (quoted[index][position] and gender in latest):
                latest[gender] = (mentions[-1].entity, index)
                settled.add(gender)
        result.append(mentions)
    return result
