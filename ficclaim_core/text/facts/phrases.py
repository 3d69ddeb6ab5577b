"""Where the phrases of a sentence begin and end, and how one reads when it is taken out."""

import re
import tomllib
from importlib.resources import files

from ficclaim_core.text.cast import PEOPLE, Mention
from ficclaim_core.text.cast.vocabulary import KIND_OF_NOUN
from ficclaim_core.text.facts.outline import Outline
from ficclaim_core.text.facts.owners import FIRST_PERSON, GENDER_OF_PRONOUN, is_sure
from ficclaim_core.text.lexicon import FEMALE, MALE, words
from ficclaim_core.text.story import Story
from ficclaim_core.text.tagging import FINITE

_LISTS = tomllib.loads(files(__package__).joinpath("words.toml").read_text("utf-8"))
WORDS = {name: words(text) for lists in _LISTS.values() for name, text in lists.items()}
ARTICLES = words("a an the")
NAMED = "@"
"""The tag of a name or a pronoun."""

_AGENT_NOUN = re.compile(r"\w{3,}(?:er|[ts]or|ist|ian|man|ess)")
_NEW_CLAUSE = words("but because so though although while whereas then")
_CONDITIONS = words("if unless provided suppose imagine imagined dreamed dreamt pretend pretended")
_DETERMINERS = ARTICLES | {"our", "their"}
_RELATIVES = words("who that which where")
_POINTERS = words("it them they this these those there here we us our you your their something") | {*GENDER_OF_PRONOUN}
_IN_THIRD_PERSON = {
    MALE: {"i": "he", "me": "him", "my": "his", "mine": "his", "myself": "himself"},
    FEMALE: {"i": "she", "me": "her", "my": "her", "mine": "hers", "myself": "herself"},
}
_LONGEST = 20
# A pronoun that comes later than this leaves the gist of its phrase clear.
_GIST = 6


def is_person_noun(noun: str) -> bool:
    noun = noun.lower()
    return any(one in PEOPLE or one in WORDS["people"] for one in (noun, noun.rpartition("-")[2]))


class Phrases:
    """One sentence. Positions count its outline's words, and past either end there is an empty word."""

    def __init__(self, story: Story, index: int) -> None:
        self.story, self.outline = story, story.outlines[index]

    def word(self, at: int) -> str:
        """In lower case, and `@` for a name or a pronoun."""
        return (self.outline.words[at].partition("@")[0] or NAMED) if 0 <= at < len(self.outline.words) else ""

    def tag(self, at: int) -> str:
        word = self.word(at)
        return "POS" if word == "'s" else word if word in ("", NAMED) else self.outline.tokens[at].tag

    def lemma(self, at: int) -> str:
        word = self.word(at)
        return "have" if word == "had" else word if word in ("", "'s", NAMED) else self.outline.tokens[at].lemma

    def is_word(self, at: int) -> bool:
        return self.word(at)[:1].isalnum() or self.word(at) in (NAMED, "'s", "£", "$", "€", "&", "%")

    def is_capitalised(self, at: int) -> bool:
        return self.is_word(at) and self.outline.tokens[at].tag.startswith("NNP")

    def is_person(self, at: int) -> bool:
        noun = self.outline.written(at, at + 1).split()[-1] if self.is_capitalised(at) else self.word(at)
        return is_person_noun(noun) or KIND_OF_NOUN.get(noun) == "animal"

    def could_be_person(self, at: int) -> bool:
        return self.is_person(at) or bool(_AGENT_NOUN.fullmatch(self.word(at)))

    def is_determined(self, at: int) -> bool:
        """Whether an article or an owner stands here."""
        return self.word(at) in _DETERMINERS or self.word(at + 1) == "'s"

    def is_asserted(self, at: int) -> bool:
        """Not asked, denied or supposed. A hedge governs only its own clause, and a condition the whole sentence."""
        said = self.outline.words
        start = max((place + 1 for place in range(at) if said[place] in (",", ";", ":", '"', "“")), default=0)
        clause = Outline(self.outline.index, self.outline.sentence, said[start:])
        return clause.asserts(at - start) and _CONDITIONS.isdisjoint(said[:at])

    def head(self, first: int) -> int | None:
        """The noun of "a tall, grey man" or "her first husband"."""
        at, head = first + (2 if self.word(first + 1) == "'s" else self.word(first) in _DETERMINERS), None
        while True:
            tag = self.tag(at)
            if tag in ("NN", "NNS") or (self.is_capitalised(at) and self.word(at) != "'s"):
                if head is not None and tag == NAMED and self.is_person(head):
                    return head
                head = at
            elif head is not None and self.word(at) == "," and self.tag(at + 1) == "JJ" and not self.is_person(head):
                # The "square" of "a square, silent man" is no noun.
                if not any(self.is_person(later) for later in range(at + 2, at + 6)):
                    return head
                head = None
            elif head is not None:
                return self.head(head) if tag == "POS" and head > first else head
            elif not tag.startswith(("JJ", "VB", "RB", "CD")) and not (
                self.word(at) in (",", "and") and self.tag(at - 1).startswith(("JJ", "VB"))
            ):
                return None
            at += 1

    def end(self, first: int) -> int:
        """Where the phrase ends, or `first` if it has no clean end. A long one is cut only before a preposition."""
        at, cut, has_subclause = first, first, False
        while at < first + _LONGEST:
            word = self.word(at)
            if self.is_determined(at):
                at = max(at, self.head(at) or 0)
            elif word == "," and self.tag(at - 1) == self.tag(at + 1) == "JJ":
                pass
            elif (
                not self.is_word(at) or word in _NEW_CLAUSE or (word == "as" and self.word(at + 1) in ("if", "though"))
            ):
                dangles = (
                    self.tag(at - 1) in ("DT", "TO", "CC", "POS", "WDT", "WP", "MD") or self.word(at - 1) in _RELATIVES
                )
                return cut if dangles or word in ("?", ":") or self.lemma(at - 1) in ("be", "have") else at
            elif word == "and" and self.starts_clause(at + 1) and not has_subclause:
                return at
            elif (self.tag(at) == "IN" or word in _RELATIVES) and word != "of" and not has_subclause:
                cut = at if self.tag(at - 1).startswith(("NN", NAMED)) else cut
            has_subclause |= word in _RELATIVES
            at += 1
        return cut

    def starts_clause(self, first: int) -> bool:
        for at in range(first, first + 4):
            if self.tag(at) in (*FINITE, "VB") or self.word(at) == "then" or (at == first and self.tag(at) == "VBN"):
                return True
            if not self.is_word(at) or self.tag(at) == "IN":
                break
        return False

    def standing_alone(self, first: int, last: int, owner: Mention) -> str | None:
        """The story's words, with names for pronouns. None if they cannot be understood without their sentence."""
        tokens, sentence = self.outline.tokens, self.outline.sentence
        pieces, done = [], tokens[first].start
        for at in range(first, last):
            if at > first and tokens[at] is tokens[at - 1]:
                continue
            if (new := self._reworded(at, at - first, owner)) is None:
                return None
            if new:
                pieces += [sentence[done : tokens[at].start], " " * (tokens[at].text[0] in "'’"), new]
                done = tokens[at].end
        text = " ".join("".join([*pieces, sentence[done : tokens[last - 1].end]]).split())
        return text if self.tag(first) == NAMED or self.is_capitalised(first) else text[0].lower() + text[1:]

    def _reworded(self, at: int, place: int, owner: Mention) -> str | None:
        """Empty if the word can stay, and None if nothing can stand for it."""
        token, mention = self.outline.tokens[at], self.outline.mention_of(at)
        word, entity = token.text.lower(), self.story.cast.entities.get(owner.entity)
        if mention and mention.is_pronoun and mention.entity == owner.entity:
            own = _IN_THIRD_PERSON.get((entity and entity.gender) or "", {"my": f"{owner.entity}'s"})
            return own.get(word) if word in FIRST_PERSON else None if word.startswith("you") else word
        if mention and mention.is_pronoun and word != "i" and is_sure(self.story, self.outline.index, mention):
            if word == "her" and self.tag(at - 1).startswith("VB"):
                return ""  # "Drove her home" may have no owner in it.
            return mention.entity + "'s" * (self.word(at + 1) == "'s")
        if word in ("his", "her") and self.word(at + 1) == "'s" and entity and entity.gender == GENDER_OF_PRONOUN[word]:
            return ""
        if word in ("our", "their") and not place:
            return "the"
        if word in FIRST_PERSON or word in ("we", "us", "our") or (word in _POINTERS and place < _GIST):
            return None
        if token.tag == "VBP" and self.story.tokens[self.outline.index][owner.first].lemma == "i":
            return _third_person(token.lemma) if place <= 1 or self.word(at - 1) == "i" else ""
        return self.word(at).replace("is", "has") if word[0] in "'’" and place == 0 else ""


def _third_person(verb: str) -> str:
    from lemminflect import getAllInflections

    return getAllInflections(verb, "VERB").get("VBZ", (f"{verb}s",))[0]
