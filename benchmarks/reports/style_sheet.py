"""Scores the default engine's style sheet on novellas with slips in them.

python -m benchmarks.reports.style_sheet [SLIPS] [--sample]

SLIPS holds each clean novella as NAME.txt, and its slips as NAME.jsonl. By default it is `benchmarks/data/slips`.
"""

import argparse
import json
import random
import re
from pathlib import Path
from typing import Any

from benchmarks.inputs import OWN_CASES
from benchmarks.record import record
from ficclaim_core.readers import document_from_text
from ficclaim_core.storage.files import read_json, read_json_lines
from ficclaim_core.terminal import run_command
from plotcheck.bible.building import build_bible
from plotcheck.bible.model import HAPPENINGS, SECTIONS
from plotcheck.bible.writing import bible_bytes
from plotcheck.inputs.manuscript import Manuscript, ManuscriptFile
from plotcheck.local.facts import read_facts
from plotcheck.reports.places import Locator
from train_scripts.engine.slips import Change, changed

# A model's verdict on each fact that `--sample` prints, read in its context.
LABELS = OWN_CASES / "style_sheet_labels.json"
SAMPLE_SIZE = 100
MAIN_CHARACTERS = 10

Json = dict[str, Any]


def with_slips(book: Path) -> tuple[str, list[set[str]]]:
    """The draft, and the capitalised words of each wrong name in it."""
    cases = list(read_json_lines(book.with_suffix(".jsonl")))
    changes = [Change(slip["edit"][0], slip["edit"][1], slip["new"]) for case in cases for slip in case["slips"]]
    text = changed(book.read_text("utf-8"), changes)
    return text, [capitalised(case["slips"][0]["new"]) for case in cases if case["kind"] == "name"]


def capitalised(text: str) -> set[str]:
    return set(re.findall(r"\b[A-Z]\w+", text))


def bible_of(text: str) -> Json:
    manuscript = Manuscript("draft", "Draft", (ManuscriptFile(document_from_text(text)),))
    bible = build_bible(manuscript, read_facts(manuscript.sentences), [])
    return json.loads(bible_bytes(bible, ".json", Locator(manuscript.documents)))


def entries(bible: Json) -> list[Json]:
    return [entry for section in SECTIONS for entry in bible[section]]


def names(entry: Json) -> set[str]:
    return {entry["name"], *entry["aliases"]}


def share(flags: list[bool]) -> str:
    return f"{sum(flags)} of {len(flags)}"


def score(bibles: list[Json], wrong: list[list[set[str]]], main: list[list[set[str]]]) -> Json:
    listed, described, lasting = [], [], []
    for bible, wrong_names, characters in zip(bibles, wrong, main, strict=True):
        known = capitalised(" ".join(name for entry in entries(bible) for name in names(entry)))
        listed += [words <= known for words in wrong_names]
        for forms in characters:
            facts = {
                (fact["attribute"], fact["value"])
                for one in entries(bible)
                if names(one) & forms
                for fact in one["facts"]
            }
            described.append(len(facts) >= 2)
            lasting.append(sum(attribute not in HAPPENINGS for attribute, _ in facts) >= 2)
    return {
        "wrong names listed": share(listed),
        "main characters with two facts": share(described),
        "without counting events": share(lasting),
    }


def measure(options: argparse.Namespace) -> None:
    books = sorted(options.slips.glob("*.txt"))
    drafts, wrong = map(list, zip(*map(with_slips, books), strict=True))
    bibles = [bible_of(draft) for draft in drafts]
    main = [[names(entry) for entry in bible["characters"][:MAIN_CHARACTERS]] for bible in bibles]
    facts = {
        f"{book.stem}, line {fact['line']}: {entry['name']} | {fact['attribute']} | {fact['value']}": fact["quote"]
        for book, bible in zip(books, bibles, strict=True)
        for entry in entries(bible)
        for fact in entry["facts"]
    }
    sample = random.Random(0).sample(sorted(facts), min(SAMPLE_SIZE, len(facts)))
    if options.sample:
        print(json.dumps({fact: facts[fact] for fact in sample}, indent=1, ensure_ascii=False))
        return
    labels = read_json(LABELS)
    right = share([labels[fact] for fact in sample]) if labels.keys() >= set(sample) else "not labelled"
    rows = [
        {"method": "this style sheet", **score(bibles, wrong, main), "facts": len(facts), "sampled facts right": right}
    ]
    inner = [set(re.findall(r"(?<=[a-z,] )[A-Z]\w+", draft)) for draft in drafts]
    trivial = [
        dict.fromkeys(SECTIONS, ()) | {"objects": [{"name": "", "aliases": words, "facts": []}]} for words in inner
    ]
    rows.append({"method": "trivial: capitals inside sentences", **score(trivial, wrong, main), "facts": 0})
    size = {"books": [book.stem for book in books], "words": sum(len(draft.split()) for draft in drafts)}
    record("style-sheet", "python -m benchmarks.reports.style_sheet", {"scores": rows}, **size)
    print(*rows, sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("slips", type=Path, nargs="?", default=OWN_CASES / "slips")
    parser.add_argument("--sample", action="store_true", help="only print the facts to label")
    raise SystemExit(run_command("style_sheet", lambda: measure(parser.parse_args())))
