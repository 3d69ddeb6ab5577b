"""What a sentence says of someone or something, as whole phrases in the story's own words."""

import re
from collections.abc import Generator, Iterator
from typing import NamedTuple

from ficclaim_core.text.cast import Mention
from ficclaim_core.text.cast.vocabulary import KIND_OF_NOUN, PEOPLES
from ficclaim_core.text.facts.outline import StoryFact, is_character
from ficclaim_core.text.facts.owners import is_sure
from ficclaim_core.text.facts.phrases import ARTICLES, NAMED, WORDS, Phrases
from ficclaim_core.text.lexicon import KIN, MONTHS, SPEECH_VERBS, WEEKDAYS, words
from ficclaim_core.text.story import Story
from ficclaim_core.text.tagging import FINITE

DESCRIPTION, LOOKS, FAMILY, HAS, HABITS = "description", "looks", "family", "has", "habits"
BACKGROUND, DEATH, EVENTS = "background", "death", "events"
# What someone merely does in a scene.
DOINGS = "doings"

_HABITUAL = words("always never usually often seldom rarely generally every")
_LONG_TIME = re.compile(r"\b(?:years|life|childhood|\d{4})\b")
_DIES = re.compile(
    r"(?:(?:had|has|been|was|is) )*(?:died|drowned|dead\b(?! (?:[a-z]+ed|right|wrong|set)))|.{0,9}(?:was|been) killed"
)
_LASTING_PASSIVES = words("born named called raised educated trained built founded elected appointed killed buried")
_BARE_PARTICIPLES = words("run come put set read cut hit let shut quit spread cast cost hurt split bet")
_MISTAGGED_VERBS = _BARE_PARTICIPLES - {"come", "run"} | {"had", "used"}
_FILLERS = words("now still also then once only")
_OPENERS = words("but because when since although though then so now")
_TIMES = words("next following night evening morning afternoon day year")
_WHERE = words("in at on near")


class _Found(NamedTuple):
    attribute: str
    first: int
    last: int
    article: str = ""


def read_clauses(story: Story, index: int) -> Iterator[StoryFact]:
    phrases = Phrases(story, index)
    outline = phrases.outline
    for at in range(len(outline.words)):
        owner = outline.mention_of(at)
        if owner and (owner.is_name or owner.is_pronoun) and is_sure(story, index, owner):
            for attribute, first, last, article in _Reader(story, index, at, owner).found():
                if last > first and (value := phrases.standing_alone(first, last, owner)):
                    yield outline.fact(at, owner, DEATH if _DIES.match(value) else attribute, article + value)


class _Reader(Phrases):
    """Reads around one mention."""

    def __init__(self, story: Story, index: int, at: int, owner: Mention) -> None:
        super().__init__(story, index)
        entity = story.cast.entities.get(owner.entity)
        self.at, self.owner = at, owner
        self.is_character = is_character(story, owner)
        self.is_place = entity is not None and entity.kind in ("place", "business")
        self.is_spoken = self.outline.spoken[at]

    def found(self) -> Iterator[_Found]:
        after = self.at + 1
        if self.word(after) == "'s":
            # "Tom's a clerk" and "Tom's dead."
            if not self.is_asserted(self.at):
                return
            is_adjective = self.owner.is_name and self.tag(after + 1) == "JJ" and not self.is_word(after + 2)
            if self.word(after + 1) in ARTICLES or is_adjective:
                yield from self._complements(after + 1)
            elif self.is_character:
                yield from self._owned(self.at)
            return
        if self.owner.is_name:
            yield from self._introduction()
            yield from self._whence()
            while self.word(after) == "," and (end := self._aside(after + 1)):
                yield _Found(DESCRIPTION, after + 1, end)
                after = end
            if self.word(after) == "," and self.word(after + 1) == ("who" if self.is_character else "which"):
                yield from self._predicates(after + 2)
                return
            after += after > self.at + 1 and self.word(after) == ","
        # "Ann and Tom hauled him out" is said of both.
        first = self.at - 2 if self._are_a_pair(self.at - 2) else self.at
        after = self.at + 3 if self._are_a_pair(self.at) else after
        if self._is_subject(first) and self.is_asserted(self.at):
            # "When she was a girl" tells of no girl.
            is_passing = self._are_a_pair(first) or self.word(first - 1) in ("when", "since")
            yield from (one for one in self._predicates(after) if not is_passing or one.attribute in (EVENTS, DOINGS))

    def _are_a_pair(self, first: int) -> bool:
        is_pair = [self.word(at) for at in range(first, first + 3)] == [NAMED, "and", NAMED]
        return is_pair and not any(self.tag(at) in FINITE for at in range(first))

    def _is_subject(self, first: int) -> bool:
        """Not in "the door of Tom was", "had Tom been" or "the day Tom left"."""
        while self.word(first - 1) in ("the", "old", "young", "little", "poor"):
            first -= 1
        before = self.word(first - 1)
        if self.outline.tokens[first].text.lower() in ("him", "me") or (
            first == 1 and self.tag(0) == "IN" and before not in _OPENERS
        ):
            return False
        if before == "and":
            return not self.is_word(first - 2) or any(self.tag(at) in FINITE for at in range(first - 1))
        if before == "that":
            return self.tag(first - 2).startswith(("VB", NAMED, "CC")) and "not" not in self.outline.words[:first]
        follows_opener = (self.tag(0) in ("IN", "RB") or self.word(1) in _TIMES) and not any(
            self.tag(at).startswith(("VB", "MD")) for at in range(first)
        )
        if (
            follows_opener
            and self.tag(first - 1).startswith(("NN", "RB", "JJ", "CD"))
            and not self.is_person(first - 1)
        ):
            return True
        return not self.is_word(first - 1) or before in _OPENERS

    def _introduction(self) -> Iterator[_Found]:
        """From "her steward, old Fitch", "my uncle Yusuf", "a clerk called Ames" and "The cook was Ann"."""
        last = self.at
        if self.word(last - 1) in ("old", "young") and self.is_character:
            last -= 1
            yield _Found(DESCRIPTION, last, self.at)
        link = re.search(
            r"(?:(?:, )?(?:called|named|by the name of|whose name (?:was|is))|(?:'s name )?(?:was|is)(?: called)?|,)$",
            " ".join(self.word(at) for at in range(last - 5, last)),
        )
        link_text = link[0] if link else ""
        is_named, is_copula = "name" in link_text or "called" in link_text, link_text in ("was", "is")
        if not is_named and link_text and self.is_word(self.at + 1):
            return
        if link_text == "," and self.is_spoken and self.word(self.at + 1) != ",":
            return
        last -= len(link_text.split())
        for first in range(last - 2, max(-1, last - 10), -1):
            if not self.is_determined(first) or (head := self.head(first)) is None or head >= last:
                continue
            fits = head + 1 == last or (
                link_text and self.word(head + 1) in ("of", "from", "at") and self.end(first) >= last
            )
            is_apt = self.is_person(head) if self.is_character else is_named and not self.is_person(head)
            is_stated = (
                self.word(first - 1) != "as" if not is_copula else (self._is_subject(first) and self.is_asserted(first))
            )
            if fits and is_stated and (is_apt or (is_named and head + 1 == last)):
                if is_named or is_copula or not self._is_listed(first, self.at + 1):
                    yield _Found(DESCRIPTION, first, last)
                return

    def _whence(self) -> Iterator[_Found]:
        """From "Ames of Tethys Mutual", "Ames, from the insurers," and "Ames the wheelwright"."""
        link = self.at + 1 + (self.word(self.at + 1) == ",")
        head = self.head(link + (self.word(link) != "the"))
        if head is None or not self.is_character or self.word(head + 1) == "'s":
            return
        is_set_off, is_object = link > self.at + 1, self.tag(self.at - 1).startswith("VB")
        if {
            "the": not is_set_off and not is_object and self.could_be_person(head) and head == link + 1,
            "of": self.is_capitalised(head) and not is_object and not (is_set_off and self.word(link + 1) in ARTICLES),
            "from": not self.is_word(head + 1) if is_set_off else self._is_subject(self.at),
            "at": not is_set_off and self._is_subject(self.at) and self.tag(head + 1) in FINITE,
        }.get(self.word(link)):
            yield _Found(DESCRIPTION, link, head + 1)

    def _is_listed(self, first: int, last: int) -> bool:
        """Whether these words could be two items of "Tom, the cook, and Ann"."""
        following = last + (self.word(last) == ",")
        if self.word(following) in ("and", "or"):
            return not self.starts_clause(following + 1)
        follows_item = self.word(first - 1) == "," and self.tag(first - 2) in (NAMED, "NN")
        is_between_articles = self.word(self.at + 2) == self.word(self.at - 3) == "the"
        if is_between_articles and self.word(self.at + 1) == self.word(self.at - 1):
            return True
        return follows_item and (self.tag(following) == NAMED or self.word(following) == "the")

    def _aside(self, first: int) -> int | None:
        """The end of "a clerk from Ely", after a name and a comma."""
        is_addressed = self.is_spoken and not self.is_word(self.at - 1) and self.word(first) not in ARTICLES
        is_office = self.is_capitalised(first) and self.word(first + 1) == "of"
        head, end = self.head(first), self.end(first)
        if is_addressed or not (self.is_determined(first) or is_office) or head is None or end <= head:
            return None
        if self.is_word(end) or self._is_listed(self.at, end) or self.tag(head + 1) in (*FINITE, "VBN", "RB"):
            return None
        if self.is_character:
            return end if self.could_be_person(head) else None
        is_plain = self.word(first) == "the" or self.tag(self.at - 1) != "IN"
        return end if self.lemma(head) in KIND_OF_NOUN.keys() - WORDS["empty"] and is_plain else None

    def _owned(self, first: int) -> Iterator[_Found]:
        """From "her husband was a judge", "his voice was thin" and "her late brother's shop"."""
        head = self.head(first)
        if head is None or any(self.tag(at) == "POS" for at in range(first + 2, head + 2)):
            return
        noun, attribute = self.word(head), FAMILY if self.word(head) in KIN else HAS
        if self.lemma(head) in WORDS["looks"]:
            is_lasting = self.word(head + 2) in WORDS["lasting"] - {"good", "bad"}
            if self.lemma(head + 1) == "be" and is_lasting and self._is_subject(first):
                yield _Found(LOOKS, first, self.end(head + 2))
        elif noun in KIN or noun in WORDS["property"] or KIND_OF_NOUN.get(noun) in ("animal", "vessel"):
            said = [*self._predicates(head + 1)] if noun in KIN and self._is_subject(first) else []
            if said and said[0].attribute in (DESCRIPTION, BACKGROUND):
                yield _Found(FAMILY, first, said[0].last)
            elif noun not in words("mother father mum mom mam mama dad daddy papa"):
                start = first + 2 + (self.word(first + 2) == "own")
                yield _Found(attribute, start, head + 1, "an " if self.word(start)[0] in "aeiou" else "a ")

    def _predicates(self, first: int) -> Iterator[_Found]:
        """Each verb phrase of "was a clerk, and had been blind for years"."""
        for number in range(3):
            verb = first
            while self.tag(verb) == "RB" and self.word(verb) != "not":
                verb += 1
            is_verb = self.tag(verb) in FINITE or self.word(verb) in _MISTAGGED_VERBS
            if not (is_verb or (self.tag(verb) == "VBN" and self.word(verb).endswith("ed") and not number)):
                return
            end = self.end(verb + 1)
            if end <= verb + 1 or not self.is_asserted(verb):
                return
            link = verb + (self.lemma(verb) == "have" and self.word(verb + 1) == "become")
            if self.lemma(link) in ("be", "become") and self.word(link + 1) not in _LASTING_PASSIVES:
                end = yield from self._complements(link + 1)
            elif attribute := self._attribute(first, verb, end):
                is_had = self.lemma(verb) == "have" and attribute in (HAS, LOOKS)
                yield _Found(attribute, verb + 1 + (self.word(verb + 1) == "got") if is_had else first, end)
            first = end + (self.word(end) == ",")
            if self.word(first) != "and" or self.lemma(verb) in SPEECH_VERBS:
                return
            first += 1

    def _complements(self, first: int) -> Generator[_Found, None, int]:
        """From "was fifty, a big, shy woman" and "was tall and sallow". Gives back where they end."""
        while self.word(first) in _FILLERS:
            first += 1
        for number in range(4):
            end = self.end(first)
            if self._describes(first, end, is_first=not number):
                yield _Found(DESCRIPTION, first, end)
            elif not self.tag(first).startswith(("CD", "JJ", "NNP", NAMED)) and "-" not in self.word(first):
                break
            if self.word(end) != "," or end == first or self.word(end + 1) == "and":
                break
            first = end + 1
        return end

    def _describes(self, first: int, end: int, is_first: bool) -> bool:
        said = [self.word(at) for at in range(first, end)]
        is_noun = self.is_determined(first) or self.is_capitalised(first) or self.is_person(first)
        if is_noun and (head := self.head(first)) is not None and head < end:
            if self.lemma(head) in WORDS["empty"] or self.tag(head + 1) in FINITE:
                return False
            if not self.is_character:
                return self.is_determined(first) and not self.is_person(head)
            noun = self.outline.tokens[head].text.split()[-1]
            return (
                self.could_be_person(head)
                or noun.lower() in PEOPLES
                or (is_first and not self.is_spoken and self.word(first) in ("a", "an"))
            )
        if (is_first and said[:1] == ["from"]) or said[:3] == ["about", "the", "size"]:
            return True
        if said and said[0] in _WHERE:
            is_day = not {*WEEKDAYS, *MONTHS, "page"}.isdisjoint(said)
            return is_first and self.is_place and not is_day
        lasting = [word for word in said[:3] if word in WORDS["lasting"] or word in PEOPLES]
        is_passing = not {"good", "bad", "proud", "kind"}.isdisjoint(lasting) and {"at", "with"}.isdisjoint(said[:3])
        is_hedged = not {"not", "too", "so", "enough", "to"}.isdisjoint(said[:4])
        is_plain = (
            self.tag(first) in ("JJ", "JJR", "RB", "VBN") and self.tag(end - 1) != "VBG" and "years" not in said[:2]
        )
        return bool(lasting) and is_plain and not (is_passing or is_hedged)

    def _attribute(self, first: int, verb: int, end: int) -> str | None:
        """What a verb phrase tells, if anything."""
        main = verb
        if self.lemma(verb) == "have" or self.word(verb) == "is":
            main = next(at for at in range(verb + 1, end + 1) if self.tag(at) != "RB")
            is_participle = self.tag(main) in ("VBN", "VBD") or self.word(main) in _BARE_PARTICIPLES
            if not is_participle or self.word(main) == "got":
                main += self.word(main) == "got"
                if first != verb or self.word(verb + 1) == "not" or not self._is_had(main, end):
                    return None
                return LOOKS if self.lemma(self.head(main) or -1) in WORDS["looks"] else HAS
        lemma, is_perfect = self.lemma(main), main > verb
        said = [self.word(at) for at in range(first, end)]
        if lemma == "be" and not is_perfect:
            return BACKGROUND
        if not self.is_character:
            return BACKGROUND if lemma in ("stand", "lie") and self.tag(main + 1) == "IN" else None
        is_concrete = any(self.tag(at).startswith(("NN", NAMED)) for at in range(main + 1, end))
        if self.word(self.at - 1) == "when" and any(self.tag(at) in FINITE for at in range(main + 1, end)):
            return None  # "When she had gone Ann read it" is two clauses.
        if self.tag(verb) == "MD" or "not" in said[: main - first + 2]:
            return None
        if lemma in SPEECH_VERBS:
            is_reported = "that" in (self.word(main + 1), self.word(main + 2)) and lemma != "think"
            return DOINGS if is_reported and is_concrete and end - main > 5 else None
        if lemma in ("stand", "weigh") and self.tag(main + 1) == "CD":
            return LOOKS
        if lemma in WORDS["tastes"]:
            return HABITS if is_concrete else None
        is_state = lemma in WORDS["states"] and (lemma != "work" or self.word(main + 1) not in ("the", "out", NAMED))
        if is_state or (said[verb - first :][:2] == ["used", "to"] and is_concrete and end - verb > 4):
            return BACKGROUND
        if _LONG_TIME.search(" ".join(said)) and (is_perfect or lemma not in WORDS["passing"] - WORDS["light"]):
            return BACKGROUND
        if not _HABITUAL.isdisjoint([*said[: main - first], *said[-2:]]) and (is_concrete or lemma == "be"):
            return BACKGROUND if is_perfect else HABITS
        if lemma == "be":
            is_role = self.is_determined(main + 1) and self.could_be_person(self.head(main + 1) or -1)
            return BACKGROUND if is_role or self.word(main + 1) in _LASTING_PASSIVES | WORDS["lasting"] else None
        if not is_concrete:
            return None
        if lemma in WORDS["deeds"] or "once" in said[: main - first]:
            return EVENTS
        is_pointed = end - main > 3 and NAMED in said if lemma in ("go", "come") else end - main > 4
        is_gesture = any(self.lemma(at) in WORDS["gestures"] for at in range(main + 1, min(end, main + 5)))
        is_telling = lemma not in WORDS["passing"] or (lemma in WORDS["light"] and (is_perfect or is_pointed))
        return DOINGS if is_telling and not is_gesture else None

    def _is_had(self, first: int, end: int) -> bool:
        """Not in "had a look", "had her eye on him" or "had a rail put in"."""
        head, opener = self.head(first), self.word(first) == NAMED and self.word(first + 1) == "'s"
        if opener and head == first + 2:
            return False
        is_counted = (
            self.word(first - 2) == "who"
            or self.lemma(head or -1) in WORDS["looks"]
            or self.word(first) in ("a", "an", "no")
            or self.tag(first) in ("CD", "JJ")
        )
        if not (self.is_character and is_counted) or head is None or self.lemma(head) in WORDS["empty"]:
            return False
        return self.tag(end - 1) != "IN" and not any(
            self.tag(at) in ("VBN", "VBD", "VBG", "VB", "TO") for at in range(head + 1, min(end, head + 4))
        )
