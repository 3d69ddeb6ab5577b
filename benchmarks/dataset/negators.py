"""Each negator's grammar and meaning.

    python -m benchmarks.dataset.negators --judge MODEL=URL [--negate-with MODEL[=URL]...]

An LLM grades a sample from every negator, shuffled so that it cannot know whose each negation is.
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path

from benchmarks.inputs import add_data_argument, data_folder
from benchmarks.record import record
from ficclaim_core.llm import LLM, open_llm
from ficclaim_core.storage.files import read_json_lines
from ficclaim_core.text.document import plain
from ficclaim_core.text.sentences import sentence_texts
from ficclaim_dataset.negators import BY_RULE, Rejection, open_negator
from ficclaim_dataset.negators.llm import negate_with
from ficclaim_dataset.recipe import Recipe
from ficclaim_dataset.sources.cleaning import strip_notes
from ficclaim_dataset.tables import Row

RULE_SAMPLE, LLM_SAMPLE = 150, 60
PAIRS_PER_REQUEST = 50
PROMPT = """Each numbered pair is a sentence A and a rewrite B that should negate it. Grade each pair twice.
grammar: 1 if B is as grammatical and complete as A, else 0. Oddness of meaning does not count here.
meaning: 1 if B denies something that A says, so that both cannot hold, else 0. Grammar does not count here.

{pairs}

Reply with JSON only, as in {{"1": {{"grammar": 1, "meaning": 0}}, "2": ...}}."""

Pair = tuple[str, str]


def named_llm(argument: str) -> LLM:
    model, _, url = argument.partition("=")
    return open_llm(model, url or None, concurrency=64 if url else None, timeout=3600)


def story_sentences(data: Path) -> list[str]:
    """One from each validation story. The rules were written against train stories."""
    rng = random.Random(0)
    stories = [row for row in read_json_lines(data / "stories" / "reddit.jsonl.gz") if row["split"] == "validation"]
    return [plain(rng.choice(sentence_texts(strip_notes(row["text"])))) for row in stories[:RULE_SAMPLE]]


def grades_in(reply: str) -> list[dict[str, int]]:
    return list(json.loads(reply[reply.index("{") : reply.rindex("}") + 1]).values())


def grade(judge: LLM, pairs: set[Pair]) -> dict[Pair, dict[str, int]]:
    order = random.Random(0).sample(sorted(pairs), len(pairs))
    batches = [order[first : first + PAIRS_PER_REQUEST] for first in range(0, len(order), PAIRS_PER_REQUEST)]
    prompts = [
        PROMPT.format(pairs="\n".join(f"{n}. A: {old}\n   B: {new}" for n, (old, new) in enumerate(batch, start=1)))
        for batch in batches
    ]
    replies = judge.chat(prompts, max_tokens=2000, validate=grades_in)
    return dict(zip(order, (each for reply in replies for each in grades_in(reply.text)), strict=True))


def graded_row(name: str, results: list[tuple[str, str | Rejection]], grades: dict[Pair, dict[str, int]]) -> Row:
    marks = [grades[old, new] for old, new in results if not isinstance(new, Rejection)]
    rejected = Counter(str(new) for _, new in results if isinstance(new, Rejection))
    return {
        "negator": name,
        "sentences": len(results),
        "rejected": ", ".join(f"{count} {reason}" for reason, count in rejected.most_common()) or "none",
        "graded": len(marks),
        "grammatical": f"{sum(mark['grammar'] for mark in marks) / len(marks):.0%}",
        "opposite": f"{sum(mark['meaning'] for mark in marks) / len(marks):.0%}",
        "both": f"{sum(mark['grammar'] and mark['meaning'] for mark in marks) / len(marks):.0%}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data_argument(parser)
    parser.add_argument("--judge", type=named_llm, required=True, metavar="MODEL=URL")
    parser.add_argument("--negate-with", type=named_llm, nargs="*", default=[], metavar="MODEL[=URL]")
    arguments = parser.parse_args()
    sentences = story_sentences(data_folder(arguments.data, "reddit"))
    made = {name: open_negator(Recipe(negator=name))(sentences) for name in BY_RULE}
    made |= {f"llm: {llm.model}": negate_with(llm, sentences[:LLM_SAMPLE]) for llm in arguments.negate_with}
    results = {name: list(zip(sentences, negations, strict=False)) for name, negations in made.items()}
    pairs = {(old, new) for some in results.values() for old, new in some if not isinstance(new, Rejection)}
    grades = grade(arguments.judge, pairs)
    tables = {"graded": [graded_row(name, some, grades) for name, some in results.items()]}
    command = "python -m benchmarks.dataset.negators --judge MODEL=URL --negate-with MODEL=URL LOCAL_MODEL"
    record("negators", command, tables, judge=arguments.judge.model)


if __name__ == "__main__":
    main()
