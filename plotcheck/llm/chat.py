"""The check by way of a chat window: a file to attach, and the reply pasted back.

Each part of the file ends with a code made from its text. A part counts as read only if the reply gives that code, so
a reply that is cut off, partial or for another draft leaves text unchecked, and says which.
"""

import re
from collections.abc import Sequence

from pydantic import ValidationError

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm.messages import as_messages, estimate_tokens
from ficclaim_core.llm.structured import json_objects
from ficclaim_core.storage.cache import cache_key
from ficclaim_core.text.document import Sentence
from ficclaim_core.text.story import Story
from plotcheck.engine import Engine, Fact
from plotcheck.findings import Report, Skipped
from plotcheck.llm.cutting import cut, sentence_strength
from plotcheck.llm.job import MOST_EVIDENCE, dropped
from plotcheck.llm.merging import with_default_findings
from plotcheck.llm.prompting import fenced, instructions, numbered
from plotcheck.llm.quotes import QuoteFinder
from plotcheck.llm.replies import Quote, ReportedError
from plotcheck.llm.reporting import one_each, to_finding
from plotcheck.llm.settings import CheckSettings
from plotcheck.reports.wording import counted

CHAT_MESSAGE = "Please follow the instructions at the top of the attached file."
LONGEST_REPLY = 500_000
_DONE = re.compile(r"""["“”]done["“”]\s*:\s*["“”]?(\w+)""")


def chat_file(sentences: Sequence[Sentence], settings: CheckSettings | None = None) -> str:
    """The instructions and the numbered story, to attach to a chat with `CHAT_MESSAGE`."""
    parts = _parts(sentences, settings or CheckSettings())
    texts = (
        f"Part {number}\n{fenced('manuscript', numbered(sentences, part, part.start + 1))}\n"
        f"End of part {number}. Its code is {code}."
        for number, (part, code) in enumerate(parts, start=1)
    )
    opening = instructions("chat", parts=counted(len(parts), "part"))
    closing = "That is the whole book. Now reply as the instructions at the top ask, part by part.\n"
    return as_messages("\n\n".join([opening, *texts, closing]))[0]["content"]


class ChatEngine:
    """Takes its findings from what a chat answered to `chat_file`. It contacts nothing.

    Args:
        replies: The chat's replies, as they were copied.
        default_engine: An engine whose findings are kept beside the chat's, and which gives the bible's facts.
        settings: Those with which the file was made.
    """

    def __init__(
        self, replies: Sequence[str], default_engine: Engine | None = None, settings: CheckSettings | None = None
    ) -> None:
        self.replies, self.default_engine, self.settings = replies, default_engine, settings or CheckSettings()
        self.default_min_confidence = self.settings.min_confidence

    def check(self, sentences: Sequence[Sentence]) -> Report:
        story, parts = Story.of(sentences), _parts(sentences, self.settings)
        errors, codes = _read_replies(self.replies)
        finder, found = QuoteFinder([sentence.text for sentence in story]), []
        for error in errors:
            quoted = [finder.find(each.words, each.line) for each in (error.passage, *error.evidence[:MOST_EVIDENCE])]
            found.append(
                to_finding(story, error, quoted, [finder.find(each.words, each.line) for each in error.recurs])
            )
        unread = {number: part for number, (part, code) in enumerate(parts, start=1) if code not in codes}
        if len(unread) == len(parts) and not any(found):
            raise FicClaimError(
                "The chat's reply answers no part of this text. Copy all of it, with the chat's own Copy button. If "
                "the text or its --canon has changed since, write the chat's file again."
            )
        notes = dropped(found.count(None), "suspected error")
        if unread:
            notes.append(
                f'To finish, send the chat "Go on with part{"s" * (len(unread) > 1)} {", ".join(map(str, unread))}, in '
                'the same form.", and give both replies. If you have edited those parts, write the file again.'
            )
        reason = "the chat's reply does not cover it"
        skipped = [Skipped(story[index].span, reason) for part in unread.values() for index in part]
        report = Report(one_each(story, list(filter(None, found))), skipped, notes)
        return with_default_findings(report, self.default_engine, story, self.settings)

    def facts(self, sentences: Sequence[Sentence]) -> list[Fact]:
        return self.default_engine.facts(sentences) if self.default_engine else []


def _parts(sentences: Sequence[Sentence], settings: CheckSettings) -> list[tuple[range, str]]:
    sizes = [estimate_tokens(sentence.text) for sentence in sentences]
    runs = cut(sizes, [sentence_strength(sentences, index) for index in range(len(sentences))], settings.chat_part)
    return [(run, cache_key([sentences[index].text for index in run])[:6]) for run in runs]


def _read_replies(replies: Sequence[str]) -> tuple[list[ReportedError[Quote]], set[str]]:
    """The errors, and the codes of the parts that were answered. A part with a garbled line was not."""
    errors, codes = [], set()
    for reply in replies:
        if len(reply) > LONGEST_REPLY:
            raise FicClaimError(
                f"A chat's reply is over the limit of {LONGEST_REPLY:,} characters. Copy the reply alone."
            )
        pieces = _DONE.split(reply)
        for lines, code in zip(pieces[::2], [*pieces[1::2], ""], strict=True):
            whole = [error for each in json_objects(lines) if (error := _error(each))]
            errors += whole
            if len(whole) >= len(re.findall(r"""["“”]passage["“”]\s*:""", lines)):
                codes.add(code.lower())
    return errors, codes


def _error(row: dict) -> ReportedError[Quote] | None:
    try:
        return ReportedError[Quote].model_validate(row)
    except ValidationError:
        return None
