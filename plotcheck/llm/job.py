"""What the stages of one check share: the story, its sizes in tokens, and the record of what went wrong."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import LLM, Problem
from ficclaim_core.text.document import Sentence
from plotcheck.llm.prompting import conversation, labelled

# For tags, headings, and the complaint that goes with a second try.
SPARE_TOKENS = 100
LEAST_ROOM = 500
MOST_HALVINGS = 4
SIZE_PROBLEMS = (Problem.TOO_LONG, Problem.CUT_OFF)


@dataclass(frozen=True)
class Candidate:
    """A suspected contradiction, by sentence index."""

    passage: int
    evidence: tuple[int, ...]
    why: str

    @property
    def sentences(self) -> tuple[int, ...]:
        return self.passage, *self.evidence


@dataclass(frozen=True)
class Budget:
    material: int
    reply: int


class Job:
    def __init__(self, llm: LLM, sentences: Sequence[Sentence]) -> None:
        self.llm = llm
        self.sentences = sentences
        self.sizes = [
            llm.count_tokens(labelled(sentence, sentences[index - 1] if index else None, 999))
            for index, sentence in enumerate(sentences)
        ]
        self.unchecked: dict[int, str] = {}
        self.dropped_findings = 0
        self.dropped_facts = 0
        self.remarks: list[str] = []

    def size(self, indices: Iterable[int]) -> int:
        return sum(self.sizes[index] for index in indices)

    def budget(self, prompt: str, reply_share: float, longest_reply: int) -> Budget:
        """How the context is shared between the material and the reply, once the instructions are in."""
        fixed = self.llm.prompt_tokens(conversation(prompt)) + SPARE_TOKENS
        room = self.llm.context_tokens - fixed
        if room < LEAST_ROOM:
            raise FicClaimError(
                f"A context of {self.llm.context_tokens:,} tokens is too small for this check, which needs "
                f"{fixed + LEAST_ROOM:,} at the very least. Raise --context-tokens, or use a model with a longer one."
            )
        reply = min(int(room * reply_share), longest_reply)
        return Budget(room - reply, reply)

    def skip(self, indices: Iterable[int], reason: str) -> None:
        for index in indices:
            self.unchecked.setdefault(index, reason)

    def suspect(self, found: Sequence[int | None], why: str) -> list[Candidate]:
        """The candidate that these sentences make, the passage first. If one is missing, it is dropped and counted."""
        distinct = [index for index in dict.fromkeys(found) if index is not None]
        if None in found or len(distinct) < 2:
            self.dropped_findings += 1
            return []
        return [Candidate(distinct[0], tuple(distinct[1:]), why)]
