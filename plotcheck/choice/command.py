"""The command's options for an LLM or a chat, and what they come to beside the saved choice."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import dataclass, field
from pathlib import Path

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import LLM, Price, add_llm_arguments, llm_from_arguments
from ficclaim_core.processes import process_count
from ficclaim_core.readers import read_document
from ficclaim_core.storage.files import decode_text, read_text
from plotcheck.choice.saved import load_choice
from plotcheck.llm import Pace, Task


@dataclass(frozen=True)
class Selection:
    llm: LLM | None = None
    task: Task = "auto"
    pace: Pace = field(default_factory=Pace)
    is_saved: bool = False


def add_choice_arguments(parser: ArgumentParser) -> None:
    add = add_llm_arguments(parser).add_argument
    add("--setup", action="store_true", help="choose an LLM, try it on a short story, and use it from then on")
    add("--local", action="store_true", help="use the default engine alone, whatever --setup saved")
    add("--dry-run", action="store_true", help="estimate the requests, minutes and money, and send none of the text")
    add("--max-cost", metavar="DOLLARS", type=float, help="stop before spending more; the same command goes on later")
    add("--price", metavar="IN,OUT", help="dollars for a million tokens, if the provider's price is not known")
    add(
        "--llm-task",
        choices=("auto", "read", "confirm"),
        help="read the story, or only confirm what the default engine doubts (default: confirm for a small model)",
    )
    add = parser.add_argument_group("with a chat subscription").add_argument
    add("--chat", metavar="FILE.txt", type=Path, help="write a file to attach to a chat, and check nothing yet")
    add(
        "--chat-reply",
        metavar="FILE",
        type=Path,
        action="append",
        default=[],
        help="the chat's reply, saved in a file, or - to paste it; give it again for a second reply",
    )


def given_price(options: Namespace) -> Price | None:
    return None if options.price is None else Price.parse(options.price)


def select_llm(options: Namespace, may_use_saved: bool = True) -> Selection:
    """The LLM that the options name, or else the saved one, unless they name another engine."""
    engines = ("model", "llm", "local", "chat", "chat_reply")
    named = [f"--{name.replace('_', '-')}" for name in engines if getattr(options, name) not in (None, False, [])]
    if len(named) > 1 and named != ["--model", "--local"]:
        raise FicClaimError(f"{named[0]} and {named[1]} each choose an engine. Give only one of them.")
    # Each process has its own meter.
    spending = {"price": given_price(options), "max_cost": options.max_cost and options.max_cost / process_count()}
    if llm := llm_from_arguments(options, **spending):
        return Selection(llm, options.llm_task or "auto")
    if not named and may_use_saved and (choice := load_choice()):
        settings = {name: getattr(options, name) for name in ("context_tokens", "concurrency", "timeout")}
        return Selection(choice.open(**settings, **spending), options.llm_task or choice.task, choice.pace, True)
    if options.dry_run:
        raise FicClaimError("--dry-run counts what would be sent to an LLM. Add --llm MODEL, or run --setup.")
    return Selection()


def read_chat_reply(path: Path) -> str:
    """It may have been pasted into a word processor."""
    if path == Path("-"):
        return decode_text(sys.stdin.buffer.read(), "the pasted reply")
    return read_document(path).text if path.suffix.lower() in (".docx", ".rtf", ".odt") else read_text(path)
