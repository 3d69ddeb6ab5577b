"""What the rest of a book says about a pair of sentences, which the judges cannot see in its two sentences."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ficclaim_core.text.story import Story
from ficclaim_core.text.tagging import Token
from modeling_ficver.book.contexts import content_words

MODIFIER_REACH = 2


class BookStatistics:
    def __init__(self, story: Story) -> None:
        self._story = story
        self._phrases = [set(_phrases(tokens)) for tokens in story.tokens]
        self._names = [{token.lemma for token in tokens if token.tag == "NNP"} for tokens in story.tokens]
        self._phrase_uses = Counter(phrase for phrases in self._phrases for phrase in phrases)
        self._name_uses = Counter(name for names in self._names for name in names)

    def signs(self, earlier: int, later: int) -> dict[str, float]:
        return {"echoed": self._is_echoed(earlier, later), "new_name": self._has_new_name(later)}

    def _is_echoed(self, earlier: int, later: int) -> bool:
        """If the "black beard" that clashes comes up elsewhere too, it may be another man's."""
        words = content_words(self._story.tokens[earlier])
        clashing = (phrase for phrase in self._phrases[later] if phrase[1] in words and phrase[0] not in words)
        return any(self._phrase_uses[phrase] > 1 for phrase in clashing)

    def _has_new_name(self, later: int) -> bool:
        """A name that is used nowhere else may stand where another belongs."""
        return any(self._name_uses[name] == 1 for name in self._names[later])


def _phrases(tokens: Sequence[Token]) -> Iterator[tuple[str, str]]:
    """Each noun with each word that qualifies it: `("black", "beard")`."""
    for place, noun in enumerate(tokens):
        for before in reversed(tokens[max(0, place - MODIFIER_REACH) : place] if noun.tag[:2] == "NN" else ()):
            if before.tag[:2] in ("JJ", "NN", "CD"):
                yield before.lemma, noun.lemma
            elif before.text != ",":
                break
