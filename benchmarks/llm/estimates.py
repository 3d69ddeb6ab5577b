"""Holds `--dry-run` against the recorded runs of a large model, and its count of slips against drafts with known ones.

python -m benchmarks.llm.estimates DATA

No model is asked. Run it again when the default engine's networks change: it says what `SLIPS_PER_SIGN` would fit.
"""

import argparse
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import httpx2

from benchmarks.inputs import add_data_argument, data_folder
from benchmarks.llm.books import Book, load_books
from benchmarks.record import RESULTS, record
from ficclaim_core.llm import Server, open_llm
from ficclaim_core.llm.messages import estimate_tokens
from ficclaim_core.readers import document_from_text
from ficclaim_core.storage.files import read_json
from ficclaim_core.terminal import run_command
from ficclaim_core.text.story import Story
from plotcheck.llm import plan_check
from plotcheck.llm.forecast import SLIPS_PER_SIGN, signs_of_slips, usual_slips
from train_scripts.engine.novellas import load_novellas

RUNS = ("llm-16k-window", "llm-crowded")


def estimate_errors(book: Book, used: dict[str, int]) -> dict[str, Any]:
    # Like the relay of the recorded runs, it tells no window.
    silent = httpx2.MockTransport(lambda _: httpx2.Response(404))
    llm = open_llm("large", Server("http://localhost/v1", transport=silent))
    llm.reads_cache = False
    expected = plan_check(llm, [document_from_text(book.text, book.name).sentences], "read").as_json()
    errors = {key.replace("_", " "): f"{expected[key] / count - 1:+.0%}" for key, count in used.items()}
    return {"text": book.name, "slips": len(book.slips), **errors}


def validation_drafts() -> list[tuple[str, int]]:
    """Each novella clean, with about a third of its slips, and with them all, beside their number."""
    drafts = []
    for novella in load_novellas("validation"):
        names = len(novella.renames)
        faulty = next(novella.drafts(3, names // 4)), next(novella.drafts(1, names))
        drafts += [(novella.text, 0), *((draft.text, len(draft.slips)) for draft in faulty)]
    return drafts


def count_error(method: str, guesses: Sequence[float], counts: Sequence[int]) -> dict[str, Any]:
    error = fmean(abs(guess - count) for guess, count in zip(guesses, counts, strict=True))
    return {"slips guessed from": method, "drafts": len(counts), "mean error, in slips": round(error, 1)}


def measure(options: argparse.Namespace) -> None:
    data = data_folder(options.data, "public-domain-long", "books")
    books = {book.name: book for sample in ("slips", "novel", "crowded") for book in load_books(data, sample)}
    runs = [run for name in RUNS for run in read_json(RESULTS / f"{name}.json")["runs"]]
    texts, counts = zip(*validation_drafts(), strict=True)
    signs = [signs_of_slips(Story.of(document_from_text(text).sentences)) for text in texts]
    tables = {
        "runs": [estimate_errors(books[run["text"]], run["used"]) for run in runs],
        "counts": [
            count_error("the quick networks", [SLIPS_PER_SIGN * each for each in signs], counts),
            count_error("trivial: the length", [usual_slips(estimate_tokens(text)) for text in texts], counts),
        ],
    }
    fitted = round(sum(counts) / sum(signs), 1)
    record("llm-estimates", "python -m benchmarks.llm.estimates DATA", tables, slips_per_sign=fitted)
    print(*tables["runs"], *tables["counts"], f"SLIPS_PER_SIGN is {SLIPS_PER_SIGN}, and fits at {fitted}.", sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_data_argument(parser)
    raise SystemExit(run_command("llm_estimates", lambda: measure(parser.parse_args())))
