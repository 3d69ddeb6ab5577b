"""Asks a model one narrow question about the default engine's doubtful findings, in five forms.

python -m benchmarks.llm.pairs --llm MODEL --base-url URL [--trial] [--forms NAME ...]

The pairs are the 40 with which plotcheck tests a small model. The figures join those of other models in
`llm-pairs.json`. A killed run resumes.
"""

import argparse
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from benchmarks.record import record_row
from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import LLM, add_llm_arguments, llm_from_arguments
from ficclaim_core.llm.structured import Structured
from ficclaim_core.terminal import run_command
from plotcheck.choice import Choice, try_choice
from plotcheck.llm.confirming import CONFIRM, control_pairs
from plotcheck.llm.prompting import instructions
from plotcheck.llm.replies import PairReply

_VALUE = re.compile(r"\[(.*?)\]")


class Contradiction(Structured):
    contradiction: bool


class Same(Structured):
    same: bool


class Blank(Structured):
    blank: str


def _value(passage: str) -> str:
    return _VALUE.findall(passage)[0]


@dataclass(frozen=True)
class Form:
    task: str
    schema: type[Structured]
    shown: tuple[str, str] = (r"[\1]", r"[\1]")
    """What stands for the value in each passage."""
    example_reply: Callable[[str, bool], dict[str, Any]] | None = None
    """From a worked example's first value and its answer. Without it, no examples are added."""

    def question(self, first: str, second: str) -> str:
        return f"A: {_VALUE.sub(self.shown[0], first)}\nB: {_VALUE.sub(self.shown[1], second)}"

    @property
    def system(self) -> str:
        if not (reply := self.example_reply):
            return self.task
        examples = (
            f"{self.question(first, second)}\n{json.dumps(reply(_value(first), json.loads(answer)['same']))}"
            for first, second, answer in re.findall(r"A: (.*)\nB: (.*)\n(.*)", instructions(CONFIRM.prompt))
        )
        return f"{self.task} Reply with JSON alone.\n\nExamples:\n" + "\n\n".join(examples)


FORMS = {
    "contradiction": Form(
        "Do these two passages from one story contradict each other, so that both cannot be true? "
        'Reply with JSON alone: {"contradiction": true or false}',
        Contradiction,
        (r"\1", r"\1"),
    ),
    "cloze": Form(
        "A and B are passages from one story. Fill the blank in B, if A tells what belongs there. If B is about "
        'another thing, person or occasion, answer "unknown".',
        Blank,
        (r"\1", "___"),
        lambda value, same: {"blank": value if same else "unknown"},
    ),
    "hidden": Form(
        "A and B are passages from one story, each with a blank. Do the two blanks stand for the same fact about the "
        "same thing or person, so that the same word must fill both?",
        Same,
        ("___", "___"),
        lambda _, same: {"same": same},
    ),
    "marked": Form(
        "A and B are passages from one story. The words in brackets differ. Do they describe the same thing or "
        "person, so that the author has made a slip?",
        Same,
        example_reply=lambda _, same: {"same": same},
    ),
    "noted": Form(instructions(CONFIRM.prompt), PairReply),
}


def confirmed(llm: LLM, name: str) -> str:
    """How many of the slips, and of the harmless pairs."""
    form, pairs = FORMS[name], control_pairs()
    asked = [
        [{"role": "system", "content": form.system}, {"role": "user", "content": form.question(*x)}] for x in pairs
    ]
    replies = llm.chat(asked, max_tokens=CONFIRM.longest_reply, schema=form.schema, label=name)
    answers = [each.ok and list(dict(form.schema.parse(each.text)).values())[-1] for each in replies]
    agrees = [
        _value(first).lower() in answer.lower() if isinstance(answer, str) else answer
        for answer, (first, _) in zip(answers, pairs, strict=True)
    ]
    half = len(pairs) // 2
    return f"{sum(agrees[:half])} and {sum(agrees[half:])}"


def measure(options: argparse.Namespace) -> None:
    if (llm := llm_from_arguments(options)) is None:
        raise FicClaimError("There is no model to measure. Give --llm MODEL.")
    row = {"model": llm.model} | {name: confirmed(llm, name) for name in options.forms}
    if options.trial:
        trial = try_choice(Choice(llm.model, options.base_url), timeout=options.timeout)
        row["reading"] = "unusable reply" if trial.unchecked else f"{len(trial.caught)} and {len(trial.false_alarms)}"
        print(*trial.summary, sep="\n")
    print(row)
    record_row("llm-pairs", "python -m benchmarks.llm.pairs --trial --llm MODEL --base-url URL", "forms", row)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--forms", nargs="+", choices=FORMS, default=list(FORMS))
    parser.add_argument("--trial", action="store_true", help="also have it read the story of `plotcheck --setup`")
    add_llm_arguments(parser)
    raise SystemExit(run_command("llm_pairs", lambda: measure(parser.parse_args())))
