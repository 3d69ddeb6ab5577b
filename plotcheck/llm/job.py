"""What the stages of one check share: the story, the model, and the record of what went wrong."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import LLM, Message, Problem, Reply
from ficclaim_core.llm.structured import Structured
from ficclaim_core.text.document import Sentence
from ficclaim_core.text.story import Story
from plotcheck.findings import Skipped
from plotcheck.llm.prompting import conversation, labelled
from plotcheck.llm.settings import CheckSettings
from plotcheck.reports.wording import counted

# For tags, headings, and the complaint that goes with a second try.
SPARE_TOKENS = 150
LEAST_ROOM = 500
MOST_EVIDENCE = 3
SIZE_PROBLEMS = (Problem.TOO_LONG, Problem.CUT_OFF)


@dataclass(frozen=True)
class Stage:
    prompt: str
    label: str
    schema: type[Structured]
    reply_share: float
    """Of the window, once the instructions are in."""
    longest_reply: int


@dataclass(frozen=True)
class Suspicion:
    """A suspected contradiction, by sentence index."""

    passage: int
    evidence: tuple[int, ...]
    why: str
    values: tuple[str, ...] = ()
    """The wrong one and the right one, where the model named them."""

    @property
    def sentences(self) -> tuple[int, ...]:
        return self.passage, *self.evidence


@dataclass(frozen=True)
class TokenBudget:
    material: int
    reply: int


class Job:
    def __init__(self, llm: LLM, sentences: Sequence[Sentence], settings: CheckSettings) -> None:
        self.llm, self.story, self.settings = llm, Story.of(sentences), settings
        self.sizes = [
            llm.count_tokens(labelled(sentence, sentences[index - 1] if index else None, 99))
            for index, sentence in enumerate(sentences)
        ]
        self.unchecked: dict[int, str] = {}
        self.dropped_findings = 0
        self.dropped_notes = 0
        self.remarks: list[str] = []

    def size(self, indices: Iterable[int]) -> int:
        return sum(self.sizes[index] for index in indices)

    def budget(self, stage: Stage) -> TokenBudget:
        """How the window is shared between the material and the reply."""
        fixed = self.llm.prompt_tokens(conversation(stage.prompt)) + SPARE_TOKENS
        room = self.llm.context_tokens - fixed
        if room < LEAST_ROOM:
            raise FicClaimError(
                f"A context of {self.llm.context_tokens:,} tokens is too small for this check, which needs "
                f"{fixed + LEAST_ROOM:,} at the very least. Raise --context-tokens, and the server's own window."
            )
        reply = min(int(room * stage.reply_share), stage.longest_reply)
        return TokenBudget(room - reply, reply)

    def ask(self, stage: Stage, requests: Sequence[list[Message]]) -> list[Reply]:
        return self.llm.chat(requests, max_tokens=self.budget(stage).reply, schema=stage.schema, label=stage.label)

    def skip(self, indices: Iterable[int], reason: str) -> None:
        for index in indices:
            self.unchecked.setdefault(index, reason)

    def suspect(self, found: Sequence[int | None], why: str, values: Sequence[str]) -> list[Suspicion]:
        """The suspect that these sentences make, the passage first. If one is missing, it is dropped and counted."""
        distinct = [index for index in dict.fromkeys(found[: MOST_EVIDENCE + 1]) if index is not None]
        if None in found[: MOST_EVIDENCE + 1] or len(distinct) < 2:
            self.dropped_findings += 1
            return []
        return [Suspicion(distinct[0], tuple(distinct[1:]), why, tuple(values[:2]))]

    @property
    def skipped(self) -> list[Skipped]:
        return [Skipped(self.story[index].span, reason) for index, reason in sorted(self.unchecked.items())]

    @property
    def report_notes(self) -> list[str]:
        return [*dropped(self.dropped_findings, "suspected error"), *dropped(self.dropped_notes, "note"), *self.remarks]


def dropped(count: int, what: str) -> list[str]:
    return [f"Dropped {counted(count, what)} that could not be traced to the text."] if count else []
