"""The colours, materials and makes of bodies, clothes and things, and whose they are."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ficclaim_core.text.cast import Mention
from ficclaim_core.text.facts.outline import Outline, StoryFact, is_character
from ficclaim_core.text.lexicon import COLOURS, MAKES, words

if TYPE_CHECKING:
    from ficclaim_core.text.story import Story

_HAIR = words("hair curls braid braids plait plaits ponytail fringe")
_FACIAL_HAIR = words("beard moustache mustache goatee whiskers")
_MARKS = words("scar birthmark tattoo mole")
_THING_SLOTS = words("jewel vehicle tool container furniture instrument animal breed")
_THINGS = words("door gate house cottage boat ship key book notebook tent phone cat")
_LOOKS = words("face voice teeth hands fingers ears arms legs shoulders eyebrows skin accent")
_SHAPES = words(
    "long short big small large little huge enormous tiny thin thick broad narrow round square flat sharp crooked "
    "broken bad good missing artificial wooden glass freckled scarred lined wrinkled bony plump heavy brown gold"
)
_ALL_NOUNS = (
    _LOOKS | _HAIR | _FACIAL_HAIR | _MARKS | _THINGS | MAKES | {"eyes", "suit", "uniform", "glasses", "spectacles"}
)
_ALL_SLOTS = _THING_SLOTS | {"garment", "body"}
_HAIR_WORDS = words("long short curly straight cropped wavy frizzy thinning")
_SHADES = words("very pale dark light deep bright clear a as dull still quite")
_HAS = words("have wear drive own with in")
# A feature with no owner in its sentence is taken for that of whoever was last spoken of.
_CONFIDENCE_FROM_AFAR = 0.8
_OTHER_SUBJECTS = words("they it there we he she you one men women people which")
_AMOUNTS = words("pair head mop mass shock deal lot thatch")
_REACH = 2

Slots = dict[int, set[str]]
"""The slots that a sentence's words fill, by where each word starts."""


def read_belongings(story: "Story") -> Iterator[StoryFact]:
    slots: dict[int, Slots] = defaultdict(lambda: defaultdict(set))
    for detail in story.details:
        token = story.tokens[detail.sentence][detail.first]
        if detail.end == token.end:
            slots[detail.sentence][token.start].add(detail.slot)
    for outline in story.outlines:
        for word, token in enumerate(outline.tokens):
            filled = slots[outline.index].get(token.start, set())
            noun = token.text.lower()
            is_listed = noun in _ALL_NOUNS or filled & _ALL_SLOTS or noun.endswith(("-eyed", "-haired"))
            if is_listed and outline.words[word] != "'s" and outline.asserts(word):
                yield from _Phrase(story, outline, word, slots[outline.index]).facts()


class _Phrase:
    """A noun, with the words that describe it."""

    def __init__(self, story: "Story", outline: Outline, head: int, slots: Slots) -> None:
        self.story, self.outline, self.head, self.slots = story, outline, head, slots
        self.words, self.tokens = outline.words, outline.tokens
        self.noun = self.tokens[head].text.lower()
        self.first = head
        while self.first > max(0, head - 6) and (
            self._modifies(self.first - 1) or self.words[self.first - 1] == "very"
        ):
            self.first -= 1
        self.opener = self.words[self.first - 1] if self.first else ""
        self.qualities = [*range(self.first, head), *self._predicate()]

    def facts(self) -> Iterator[StoryFact]:
        noun, head, following = self.noun, self.head, self.tokens[self.head + 1 : self.head + 2]
        colour, material = self._filling("colour"), self._filling("material")
        phrase = self.outline.written(self.first, head + 1)
        if noun.endswith(("-eyed", "-haired")):
            yield from self._compound()
        elif (
            (following and following[0].tag in ("NN", "NNS") and noun not in MAKES | _HAIR)
            or self._before(self.first - 2) == "like"
            or (self.words[head].startswith("@") and noun not in MAKES)
        ):
            return
        elif noun == "eyes" or noun in _HAIR:
            style = " ".join(self.words[n] for n in self.qualities if self.words[n] in _HAIR_WORDS and noun != "eyes")
            attribute = "eye colour" if noun == "eyes" else "hair colour"
            yield from self._personal((attribute, colour * (self._before(head + 1) != "on")), ("hair", style))
        elif noun in _FACIAL_HAIR:
            yield from self._personal((noun, colour), ("feature", "" if colour else f"a {noun}" * (noun != "whiskers")))
        elif noun in _MARKS:
            yield from self._mark()
        elif noun in MAKES and self.tokens[head].text[0].isupper():
            yield from self._personal(("car", self.tokens[head].text))
            yield from self._thing(self.tokens[head].text, ("colour", colour))
        elif noun in ("glasses", "spectacles"):
            if self._before(self.first - 1) in ("'s", "wear", "in", "with"):
                yield from self._personal(("feature", noun))
        elif "garment" in self._slots(head) or noun in ("suit", "uniform"):
            look = " ".join(dict.fromkeys(filter(None, (colour, material))))
            is_worn = look or self.first < head or self.opener in ("a", "an")
            worn = phrase if is_worn and not self._predicate() else look and f"{look} {noun}"
            yield from self._personal(("clothing", worn))
        elif "body" in self._slots(head) or noun in _LOOKS:
            if lasting := [n for n in range(self.first, head) if self.words[n] in _SHAPES]:
                yield from self._personal(("feature", self.outline.written(lasting[0], head + 1)))
        elif self.tokens[head].tag != "NNS" and self.tokens[head].text.islower():
            if self._slots(head) & {"vehicle", "breed", "instrument"} and self.opener == "'s":
                yield from self._personal(("has", f"{'an' if self.words[self.first][0] in 'aeiou' else 'a'} {phrase}"))
            yield from self._thing(noun, ("colour", colour * (colour != material)), ("material", material))

    def _slots(self, word: int) -> set[str]:
        return set() if self.words[word].startswith("@") else self.slots.get(self.tokens[word].start, set())

    def _before(self, word: int) -> str:
        return "" if word < 0 else "'s" if self.words[word] == "'s" else self.tokens[word].lemma

    def _modifies(self, word: int) -> bool:
        if "@" in self.words[word] or self.words[word] == "'s":
            return False
        if self.words[word] in (",", "and"):
            return word > 0 and word + 1 < self.head and self.tokens[word - 1].tag == "JJ"
        is_participle = self.tokens[word].tag in ("VBN", "VBG") and self._before(word - 1) in ("'s", "a", "the", ",")
        return (
            self.tokens[word].tag == "JJ"
            or self.words[word] in _SHAPES
            or is_participle
            or bool(self._slots(word) & {"colour", "material"})
        )

    def _predicate(self) -> Sequence[int]:
        """The last words of "her eyes were pale blue", if the phrase ends with them."""
        first = last = self.head + 2
        if (
            first >= len(self.words)
            or self.tokens[first - 1].lemma != "be"
            or self._before(self.first - 2) in ("of", "in", "on", "with", "at")
        ):
            return ()
        while last < len(self.words) and (
            self.words[last] in _SHADES | _HAIR_WORDS or self._slots(last) & {"colour", "material"}
        ):
            last += 1
        ends = (
            last == len(self.words)
            or not self.words[last][0].isalnum()
            or self.words[last] in ("and", "as", "now", "but", "like")
        )
        return range(first, last) if ends else ()

    def _filling(self, slot: str) -> str:
        """The colour or material, in the story's words."""
        found = [n for n in self.qualities if slot in self._slots(n)]
        found = [n for n in found if self.words[n] != "pale" or n + 1 in found]
        if not found or found[-1] - found[0] >= 3:
            return ""
        return " ".join(self.words[found[0] : found[-1] + 1]).replace(" ,", ",")

    def _possessor(self) -> Mention | None:
        return self.outline.mention_of(self.first - 2) if self.opener == "'s" and self.first > 1 else None

    def _bearer(self) -> tuple[Mention | None, float]:
        """Whose it is: "her hair", "she had red hair", "a tall man with red hair", or a bare "Red hair."."""
        if self.opener == "'s":
            return self._possessor(), 1.0
        if owner := self._subject():
            return owner, 0.95
        has_verb = any(token.tag.startswith(("VB", "MD")) for token in self.tokens)
        is_bare = (not has_verb and self.opener in ("", ",", "and", "a", "with")) or (
            self.opener == "the" and self.first == 1 and self.head + 2 in self.qualities
        )
        is_bodily = self.noun == "eyes" or self.noun in _HAIR | _FACIAL_HAIR | _MARKS
        if is_bare and is_bodily and not self.outline.mentions:
            return self._topic(), _CONFIDENCE_FROM_AFAR
        return None, 0.0

    def _subject(self) -> Mention | None:
        """Whoever has, wears or is "with" the thing, earlier in the sentence."""
        link = self.first - 1 - (self.opener in ("a", "an"))
        if self._before(link) == "of" and self._before(link - 1) in _AMOUNTS:
            link -= 3 + (self._before(link - 2) not in ("a", "an"))
        links = {self._before(link)}
        for word in reversed(range(max(0, link - 24), link)) if links & (_HAS | {"and"}) else ():
            mention, lemma = self.outline.mention_of(word), self._before(word)
            if mention and self.words[word + 1] != "'s" and is_character(self.story, mention):
                is_object = word + 1 < link and word > 0 and self.tokens[word - 1].tag in ("IN", "TO")
                return mention if links & _HAS and not is_object else None
            is_verb = self.tokens[word].tag in ("VBD", "VBZ", "VBP") and lemma not in _HAS | {"be", "get"}
            if self.words[word] in _OTHER_SUBJECTS or (is_verb and links & _HAS != {"in"}):
                break
            links.add(lemma)
        return None

    def _topic(self) -> Mention | None:
        """The one character whom the sentences just before are about, besides whoever is telling."""
        index, story = self.outline.index, self.story
        teller = story.speakers[index] if self.outline.spoken[self.head] else story.narrators[index]
        for earlier in reversed(range(max(0, index - _REACH), index)):
            if story[earlier].scene != story[index].scene:
                return None
            mentions = (one for one in story.cast.mentions[earlier] if one.entity != teller)
            if people := {one.entity: one for one in mentions if is_character(story, one)}:
                return people.popitem()[1] if len(people) == 1 else None
        return None

    def _personal(self, *pairs: tuple[str, str]) -> Iterator[StoryFact]:
        owner, confidence = self._bearer() if any(value for _, value in pairs) else (None, 0.0)
        if owner and is_character(self.story, owner):
            yield from (self.outline.fact(self.head, owner, name, value, confidence) for name, value in pairs if value)

    def _compound(self) -> Iterator[StoryFact]:
        """From "grey-eyed Mara" and "Mara was a grey-eyed woman"."""
        colour, _, part = self.noun.rpartition("-")
        if colour in COLOURS or colour in ("dark", "fair"):
            following = self.outline.mention_of(self.head + 1) if self.head + 1 < len(self.words) else None
            verbs = [n for n in range(max(1, self.first - 2), self.first) if self._before(n) == "be"]
            if owner := (self.outline.mention_of(verbs[0] - 1) if verbs else following):
                yield self.outline.fact(self.head, owner, "eye colour" if part == "eyed" else "hair colour", colour)

    def _mark(self) -> Iterator[StoryFact]:
        """A scar is known by where it is: "the scar over his left eye"."""
        ahead = range(self.head + 1, min(self.head + 7, len(self.words)))
        part = next((n for n in ahead if "body" in self._slots(n)), None)
        if part is None or self.tokens[self.head + 1].tag not in ("IN", "RP", "RB", "VBG"):
            yield from self._personal(("feature", f"a {self.noun}"))
            return
        where = " ".join(self.words[part - (self.words[part - 1] in ("left", "right")) : part + 1])
        owner = next((mention for n in range(self.head + 1, part) if (mention := self.outline.mention_of(n))), None)
        yield from (
            [self.outline.fact(self.head, owner, self.noun, where)] if owner else self._personal((self.noun, where))
        )

    def _thing(self, noun: str, *pairs: tuple[str, str]) -> Iterator[StoryFact]:
        owner = self._possessor()
        if owner or self.opener in ("the", "a", "an"):
            name, confidence = (f"{owner.entity}'s {noun}", owner.confidence) if owner else (f"the {noun}", 1.0)
            index, is_spoken = self.outline.index, self.outline.spoken[self.head]
            yield from (StoryFact(index, name, *pair, is_spoken, confidence, True) for pair in pairs if pair[1])
