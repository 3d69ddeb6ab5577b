"""Stage 1: an LLM writes evidence about each claim, in a fresh conversation. A batch's dialogues advance together."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from string import Template
from typing import Any

from evigenerate.generation.hints import HINT_SOURCES
from evigenerate.generation.prompts import Prompt
from evigenerate.text import readable
from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import LLM, Conversation, Problem
from ficclaim_core.text.sentences import split_sentences

PRIMARY, SECONDARY = "primary", "secondary"
DEFAULT_TURNS = 3
TOKENS_FOR_A_TURN = 100
SAMPLING_TEMPERATURE = 0.7
_NO_FOLLOW_UP = re.compile(r"no (?:further|more) questions", re.IGNORECASE)

Messages = list[dict[str, str]]


@dataclass
class Evidence:
    """What was generated for one claim. After an `error`, `text` is empty."""

    claim: str
    strategy: str = ""
    hints: list[str] = field(default_factory=list)
    text: str = ""
    transcript: list[dict[str, Any]] = field(default_factory=list)
    """Each reply's `speaker` and `text`, and whether it was `cut_off` at the token limit."""
    conversation: Messages = field(default_factory=list)
    """The primary LLM's side, which a primary summary continues."""
    error: str | None = None


def with_user_text(conversation: Messages, text: str) -> Messages:
    """`conversation` and then `text`. Roles must alternate, so it joins a user's message that is still unanswered."""
    if conversation and conversation[-1]["role"] == "user":
        return [*conversation[:-1], {"role": "user", "content": f"{conversation[-1]['content']}\n\n{text}".strip()}]
    return [*conversation, {"role": "user", "content": text}]


def ask(
    llm: LLM,
    speaker: str,
    requests: Sequence[tuple[Evidence, Conversation]],
    max_tokens: int,
    label: str,
    sample: int = 0,
) -> list[str]:
    """Each request's reply, which also joins its transcript. A failure sets `error`. Sample 0 is the greedy one."""
    sampling: dict[str, Any] = {"temperature": SAMPLING_TEMPERATURE, "seed": sample} if sample else {}
    replies = llm.chat([conversation for _, conversation in requests], max_tokens=max_tokens, label=label, **sampling)
    texts = []
    for (evidence, _), reply in zip(requests, replies, strict=True):
        cut_off = reply.problem is Problem.CUT_OFF and bool(reply.text)
        if reply.ok or cut_off:
            evidence.transcript.append({"speaker": speaker, "text": reply.text, "cut_off": cut_off})
            texts.append(_whole_sentences(reply.text) if cut_off else reply.text)
        else:
            evidence.error, evidence.text = reply.reason, ""
            texts.append("")
    return texts


@dataclass
class _Dialogue:
    evidence: Evidence
    places: dict[str, str]
    witness: Messages = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    paragraphs: list[str] = field(default_factory=list)

    def tell_primary(self, template: str) -> None:
        text = Template(template).substitute(self.places)
        self.evidence.conversation = with_user_text(self.evidence.conversation, text)


class EvidenceGenerator:
    """Writes evidence by one prompt.

    Args:
        prompt: From `find_prompt`.
        llm: Writes, or asks the questions.
        secondary_llm: Answers them. By default it is `llm`.
        turns: The most questions in a dialogue.
    """

    def __init__(self, prompt: Prompt, llm: LLM, secondary_llm: LLM | None = None, turns: int = DEFAULT_TURNS) -> None:
        if turns < 1:
            raise FicClaimError(f"The turn limit is {turns}. Give a number above 0.")
        self.prompt, self.llm, self.secondary_llm, self.turns = prompt, llm, secondary_llm or llm, turns

    def generate(
        self, claims: Sequence[str], passages: Sequence[Sequence[str]] | None = None, sample: int = 0
    ) -> list[Evidence]:
        """Evidence for each claim. Its `passages` enter the prompts. `sample` 0 is greedy, and any other a seed."""
        hints = HINT_SOURCES[self.prompt.hints](claims) if claims else []
        dialogues = [
            _Dialogue(Evidence(claim, self.prompt.name, found), _places(claim, found, quotes))
            for claim, found, quotes in zip(claims, hints, passages or [()] * len(claims), strict=True)
        ]
        for dialogue in dialogues:
            if self.prompt.system:
                dialogue.evidence.conversation.append({"role": "system", "content": self.prompt.system})
            dialogue.tell_primary(self.prompt.opening)
        if self.prompt.witness:
            self._examine(dialogues, sample)
        if self.prompt.closing or not self.prompt.witness:
            self._conclude([dialogue for dialogue in dialogues if not dialogue.evidence.error], sample)
        for dialogue in dialogues:
            dialogue.evidence.text = "" if dialogue.evidence.error else "\n\n".join(dialogue.paragraphs)
        return [dialogue.evidence for dialogue in dialogues]

    def _examine(self, dialogues: list[_Dialogue], sample: int) -> None:
        for turn in range(1, self.turns + 1):
            questions = self._hear_primary(dialogues, TOKENS_FOR_A_TURN, f"Question {turn}", sample)
            dialogues = [each for each, text in zip(dialogues, questions, strict=True) if self._goes_on(each, text)]
            requests = [(dialogue.evidence, dialogue.witness) for dialogue in dialogues]
            answers = ask(self.secondary_llm, SECONDARY, requests, TOKENS_FOR_A_TURN, f"Answer {turn}", sample)
            for dialogue, answer in zip(dialogues, answers, strict=True):
                dialogue.witness.append({"role": "assistant", "content": answer})
                dialogue.paragraphs.append(f"{dialogue.questions[-1]} {answer}")
                dialogue.evidence.conversation.append({"role": "user", "content": f"Answer: {answer}"})
                if turn < self.turns:
                    dialogue.tell_primary(self.prompt.follow_up)
            dialogues = [dialogue for dialogue in dialogues if not dialogue.evidence.error]

    def _goes_on(self, dialogue: _Dialogue, text: str) -> bool:
        """Pass a question to the witness, unless the primary has stopped asking or has begun to repeat itself."""
        if dialogue.evidence.error or text in dialogue.questions:
            return False
        if _NO_FOLLOW_UP.search(text) or (dialogue.questions and "?" not in text):
            if remark := _NO_FOLLOW_UP.sub("", text).lstrip(" .,:;*-\n"):
                dialogue.paragraphs.append(remark)
            return False
        first = Template(self.prompt.witness).substitute(dialogue.places, question=text)
        dialogue.witness.append({"role": "user", "content": text if dialogue.questions else first})
        dialogue.questions.append(text)
        return True

    def _conclude(self, dialogues: list[_Dialogue], sample: int) -> None:
        for dialogue in dialogues:
            dialogue.tell_primary(self.prompt.closing)
        texts = self._hear_primary(dialogues, self.prompt.max_tokens, "Generating evidence", sample)
        for dialogue, text in zip(dialogues, texts, strict=True):
            dialogue.paragraphs.append(text)

    def _hear_primary(self, dialogues: list[_Dialogue], max_tokens: int, label: str, sample: int) -> list[str]:
        requests = [(dialogue.evidence, dialogue.evidence.conversation) for dialogue in dialogues]
        texts = ask(self.llm, PRIMARY, requests, max_tokens, label, sample)
        for dialogue, text in zip(dialogues, texts, strict=True):
            dialogue.evidence.conversation.append({"role": "assistant", "content": text})
        return texts


def _places(claim: str, hints: Sequence[str], passages: Sequence[str]) -> dict[str, str]:
    """A user's text goes in on one line, so that it cannot pass for a part of the prompt."""
    quoted = "".join(f'- "{readable(passage)}"\n' for passage in passages)
    return {
        "claim": f'"{readable(claim)}"',
        "hints": f"Entities: {'; '.join(map(readable, hints))}\n" if hints else "",
        "passages": quoted and f"These passages from the source outrank what you remember:\n{quoted}",
    }


def _whole_sentences(text: str) -> str:
    """Half a sentence can say the opposite of the whole, so it stays only in the transcript."""
    sentences = split_sentences(text)
    return text[: sentences[-2][1]] if len(sentences) > 1 and not text.endswith((".", "!", "?")) else text
