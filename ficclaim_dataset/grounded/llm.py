"""Grounded edits written by an LLM, one request a story."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ficclaim_core.llm import LLM, Message
from ficclaim_core.text.document import plain
from ficclaim_dataset.grounded.edits import KINDS, Edit
from ficclaim_dataset.negators.checks import require_answers

MAX_TOKENS = 2000
PROMPT = Path(__file__).with_name("prompt.md")


def edits_by_llm(llm: LLM, stories: Sequence[Sequence[str]], tally: Counter[str]) -> list[list[Edit]]:
    """The usable edits of each story. `tally` counts the others by fault, and the stories that got no reply."""
    conversations = [_conversation(sentences) for sentences in stories]
    replies = llm.chat(conversations, max_tokens=MAX_TOKENS, validate=_items, label="Writing grounded edits")
    require_answers(replies)
    found: list[list[Edit]] = []
    for sentences, reply in zip(stories, replies, strict=True):
        results = [_edit(item, sentences) for item in _items(reply.text)] if reply.ok else [str(reply.problem)]
        tally.update(result for result in results if isinstance(result, str))
        found.append([result for result in results if isinstance(result, Edit)])
    return found


def _conversation(sentences: Sequence[str]) -> list[Message]:
    numbered = "\n".join(f"[{index}] {sentence}" for index, sentence in enumerate(sentences))
    return [{"role": "system", "content": PROMPT.read_text("utf-8")}, {"role": "user", "content": numbered}]


def _items(reply: str) -> list[Any]:
    try:
        return json.JSONDecoder().raw_decode(reply, reply.index("["))[0]
    except ValueError:
        raise ValueError("it held no JSON list") from None


def _edit(item: Any, sentences: Sequence[str]) -> Edit | str:
    """The edit, or what is wrong with it."""
    match item:
        case {"sentence": int(index), "evidence": [*evidence], "find": str(find), "broken": str(), "sound": str()}:
            numbers = [index, *evidence]
        case _:
            return "malformed"
    if not all(type(number) is int and 0 <= number < len(sentences) for number in numbers):
        return "no such sentence"
    if not evidence or index in evidence:
        return "no evidence elsewhere"
    sentence, find = sentences[index], plain(find)
    if not find or sentence.count(find) != 1:
        return "misquoted"
    broken, sound = (plain(sentence.replace(find, item[version])) for version in ("broken", "sound"))
    if len({sentence, broken, sound}) < 3 or not (broken and sound):
        return "unchanged"
    evidence = list(dict.fromkeys(evidence))
    needed = 2 if item.get("together") is True and len(evidence) == 2 else 1
    return Edit(item["kind"] if item.get("kind") in KINDS else "other", index, broken, sound, evidence, needed)
