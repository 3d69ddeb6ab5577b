"""Asks a model one narrow question about pairs of sentences, in three forms, to find what a small one can answer.

python -m benchmarks.llm.pairs DATA --name llm-2b-pairs --limit 20 --llm MODEL --base-url URL

Each item gives a pair that contradicts, and a harmless one that looks as if it did. A killed run resumes.
"""

import argparse
import random

from benchmarks.inputs import add_data_argument, data_folder
from benchmarks.record import record
from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import add_llm_arguments, llm_from_arguments
from ficclaim_core.llm.structured import Structured
from ficclaim_core.storage.files import read_json_lines
from ficclaim_core.terminal import run_command
from plotcheck.llm.confirming import CONFIRM, pair_request
from plotcheck.llm.prompting import instructions
from plotcheck.llm.replies import PairReply


class YesOrNo(Structured):
    contradiction: bool


_YES_OR_NO = (
    "Do these two sentences from one story contradict each other, so that both cannot be true? "
    'Reply with JSON alone: {"contradiction": true or false}'
)
FORMS: dict[str, tuple[str, type[YesOrNo | PairReply]]] = {
    "yes or no": (_YES_OR_NO, YesOrNo),
    "both values, then yes or no": (instructions(CONFIRM.prompt).partition("\n\nExamples")[0], PairReply),
    "the same, after worked examples": (instructions(CONFIRM.prompt), PairReply),
}


def measure(options: argparse.Namespace) -> None:
    if (llm := llm_from_arguments(options)) is None:
        raise FicClaimError("There is no model to measure. Give --llm MODEL.")
    pairs = data_folder(options.data) / "planted" / "training_pairs.jsonl"
    items = [item for item in read_json_lines(pairs) if item.get("decoy")]
    items = random.Random(0).sample(items, len(items))[: options.limit]
    rows = []
    for name, (system, form) in FORMS.items():
        row: dict[str, str] = {"question": name}
        for heading, version in (("errors confirmed", "broken"), ("harmless pairs confirmed", "decoy")):
            asked = [[{"role": "system", "content": system}, pair_request(x["earlier"], x[version])[1]] for x in items]
            replies = llm.chat(asked, max_tokens=CONFIRM.longest_reply, schema=form, label=name)
            row[heading] = f"{sum(each.ok and form.parse(each.text).contradiction for each in replies)} of {len(items)}"
        rows.append(row)
        print(row, flush=True)
    given = f"--name {options.name} --limit {options.limit} --llm {llm.model} --base-url URL"
    record(options.name, f"python -m benchmarks.llm.pairs DATA {given}", {"forms": rows})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_data_argument(parser)
    parser.add_argument("--name", required=True, help="of the results file")
    parser.add_argument("--limit", type=int, default=100, help="how many items to draw")
    add_llm_arguments(parser)
    raise SystemExit(run_command("llm_pairs", lambda: measure(parser.parse_args())))
