"""Asks an LLM that reads the whole story whether each edit of `grounded` is a real contradiction.

    python -m benchmarks.dataset.grounded_confirmation NAME=FOLDER... --llm MODEL --base-url URL

It is shown errors and harmless edits alike, without their labels, and never two rows of one story.
"""

import argparse
import json
from collections.abc import Sequence

from benchmarks.record import record
from ficclaim_core.llm import LLM, add_llm_arguments, llm_from_arguments
from ficclaim_dataset import read_manifest
from ficclaim_dataset.folder import open_split
from ficclaim_dataset.scoring.marking import one_row_a_story
from ficclaim_dataset.tables import Row

PROMPT = """Read this story, then judge the sentences numbered {numbers}.

{story}

For each of those sentences: does it contradict something else in the story, so that a careful editor would call it a
continuity error? Awkward wording is not one, nor is what a lie, a figure of speech or a change over time explains.
Reply with JSON only: for each number, the list of sentences that it contradicts, empty if none,
as in {{"7": [2], "9": []}}."""


def sample_rows(folder: str, errors: int) -> list[Row]:
    """Random rows, from the test split first, until they hold that many errors."""
    rows: list[Row] = []
    for split in reversed(read_manifest(folder)["configs"]["grounded"]["splits"]):
        every = open_split(folder, "grounded", split)
        for position in one_row_a_story(list(every["story_id"]), None, seed=0):
            if sum(len(row["error_indices"]) for row in rows) < errors:
                rows.append(every[position])
    return rows


def verdicts_in(reply: str) -> dict[int, list[int]]:
    return {int(key): value for key, value in json.loads(reply[reply.index("{") : reply.rindex("}") + 1]).items()}


def judge(llm: LLM, rows: Sequence[Row]) -> list[dict[int, list[int]]]:
    prompts = [
        PROMPT.format(
            numbers=", ".join(map(str, row["edited_indices"])),
            story="\n".join(f"[{index}] {sentence}" for index, sentence in enumerate(row["sentences"])),
        )
        for row in rows
    ]
    replies = llm.chat(prompts, validate=verdicts_in)
    if failed := [reply.reason for reply in replies if not reply.ok]:
        raise SystemExit(f"{len(failed)} requests failed: {failed[0]}. Run again to go on.")
    return [verdicts_in(reply.text) for reply in replies]


def figures(name: str, judged: list[tuple[Row, dict[int, list[int]]]]) -> Row:
    errors = [
        (verdicts.get(index, []), evidence)
        for row, verdicts in judged
        for index, evidence in zip(row["error_indices"], row["evidence_indices"], strict=True)
    ]
    harmless = [verdicts.get(i) for row, verdicts in judged for i in row["edited_indices"] if not row["labels"][i]]
    same_evidence = sum(bool(set(cited) & set(ours)) for cited, ours in errors)
    return {
        "edits by": name,
        "stories": len(judged),
        "errors": len(errors),
        "confirmed": f"{sum(bool(cited) for cited, _ in errors) / len(errors):.0%}",
        "confirmed, citing our evidence": f"{same_evidence / len(errors):.0%}",
        "harmless edits called errors": f"{sum(map(bool, harmless)) / len(harmless):.0%}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="+", metavar="NAME=FOLDER[=ERRORS]", help="ERRORS is 100 unless given")
    add_llm_arguments(parser)
    arguments = parser.parse_args()
    llm = llm_from_arguments(arguments) or parser.error("--llm is needed")
    samples = {}
    for name, folder, *count in (each.split("=") for each in arguments.datasets):
        samples[name] = sample_rows(folder, int(count[0]) if count else 100)
    verdicts = iter(judge(llm, [row for rows in samples.values() for row in rows]))
    table = [figures(name, [(row, next(verdicts)) for row in rows]) for name, rows in samples.items()]
    command = (
        "python -m benchmarks.dataset.grounded_confirmation published=A rules=B=40 llm=C --llm MODEL --base-url URL"
    )
    record("grounded_confirmation", command, {"confirmed": table}, judge=llm.model)


if __name__ == "__main__":
    main()
