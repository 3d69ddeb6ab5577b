"""Scores a model on books with known slips: what it catches, and what it costs.

python -m benchmarks.llm.slips DATA --name llm-large --sample slips novel --alone --llm MODEL --base-url URL
python -m benchmarks.llm.slips DATA --name llm-8b --sample slips --llm MODEL --base-url URL

Without --llm it scores the default engine. Each finished book is kept in the cache, so a killed run resumes.
"""

import argparse
import re
import sys
import time
from collections.abc import Sequence
from multiprocessing.pool import ThreadPool
from typing import Any

from benchmarks.inputs import add_data_argument, data_folder
from benchmarks.llm.books import SAMPLES, Book, load_books
from benchmarks.record import record
from ficclaim_core.llm import LLM, add_llm_arguments, llm_from_arguments
from ficclaim_core.llm.messages import estimate_tokens
from ficclaim_core.readers import document_from_text
from ficclaim_core.storage.cache import DiskCache, cache_key
from ficclaim_core.terminal import run_command
from ficclaim_core.text.document import Sentence
from plotcheck.engine import Engine
from plotcheck.engine_choice import choose_engine
from plotcheck.inputs.manuscript import in_sequence
from plotcheck.llm import CHAT_MESSAGE, ChatEngine, LLMEngine, chat_file


def through_a_chat(llm: LLM, sentences: Sequence[Sentence]) -> Engine:
    """As a writer would: the file, and if the reply is partial, the one further message that the report gives."""
    messages, replies = [{"role": "user", "content": f"{chat_file(sentences)}\n{CHAT_MESSAGE}"}], []
    for _ in range(2):
        replies.append(llm.chat([messages], max_tokens=32_000)[0].text)
        if not (more := re.search(r'"(Go on with .*?)"', " ".join(ChatEngine(replies).check(sentences).notes))):
            break
        messages += [{"role": "assistant", "content": replies[-1]}, {"role": "user", "content": more[1]}]
    return ChatEngine(replies)


def check(books: list[Book], options: argparse.Namespace) -> dict[str, Any]:
    """`books` as one text."""
    sentences = in_sequence(document_from_text(book.text, book.name).sentences for book in books)
    row: dict[str, Any] = {"text": " + ".join(book.name for book in books)}
    if llm := llm_from_arguments(options):
        llm.reads_cache = False
    started = time.monotonic()
    if llm and options.chat:
        engine = through_a_chat(llm, sentences)
    else:
        engine = LLMEngine(llm) if llm and options.alone else choose_engine(None, llm, options.task)
    report = engine.check(sentences)
    shown = [finding for finding in report.findings if finding.confidence >= engine.default_min_confidence]
    slips = [(book.name, slip) for book in books for slip in book.slips]
    hits = [[one for one in shown if one.passage.file == name and slip.is_caught_by(one)] for name, slip in slips]
    return row | {
        "words": sum(len(book.text.split()) for book in books),
        "tokens": sum(estimate_tokens(book.text) for book in books),
        "slips": len(slips),
        "caught": sum(map(bool, hits)),
        "other_findings": [one.explanation for one in shown if not any(one in found for found in hits)],
        "unchecked_sentences": len(report.skipped),
        "seconds": round(time.monotonic() - started),
        "used": llm and vars(llm.meter.usage),
        "notes": report.notes if llm else [],
    }


def figures(name: str, rows: list[dict[str, Any]]) -> dict[str, Any]:
    def total(key: str) -> int:
        return sum(row[key] if key in row else row["used"][key] for row in rows)

    found = {
        "text": name,
        "words": total("words"),
        "caught": f"{total('caught')} of {total('slips')}",
        "other findings": sum(len(row["other_findings"]) for row in rows),
    }
    if not rows[0]["used"]:
        return found
    spent = {
        f"{way}, times the text": round(total(f"tokens_{way}") / total("tokens"), 2) for way in ("sent", "received")
    }
    return found | {"requests": total("requests"), **spent}


def measure(options: argparse.Namespace) -> None:
    data = data_folder(options.data, "public-domain", "public-domain-long", "reddit", "books")
    books = [book for sample in options.sample for book in load_books(data, sample)[: options.limit]]
    finished = DiskCache("benchmark")

    def checked(some: list[Book]) -> dict[str, Any]:
        key = cache_key(str(vars(options) | {"limit": None, "at_once": None}), [book.text for book in some])
        if (row := finished.get_json(key)) is None:
            finished.put_json(key, row := check(some, options))
        return row

    with ThreadPool(options.at_once) as pool:
        rows = pool.map(checked, [books] if options.series else [[book] for book in books], chunksize=1)
    tables = {"books": [*(figures(row["text"], [row]) for row in rows), figures("all", rows)]}
    minutes = round(sum(row["seconds"] for row in rows) / 60 / sum(row["words"] for row in rows) * 10_000, 1)
    given = " ".join(sys.argv[1:]).replace(str(options.data), "DATA").replace(options.base_url or "URL", "URL")
    record(options.name, f"python -m benchmarks.llm.slips {given}", tables, minutes_per_10k_words=minutes, runs=rows)
    print(*tables["books"], f"{minutes} minutes per 10,000 words", sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    add_data_argument(parser)
    parser.add_argument("--name", required=True, help="of the results file")
    parser.add_argument("--sample", nargs="+", choices=SAMPLES, default=["slips"])
    parser.add_argument("--limit", type=int, help="only the first N books of each sample")
    parser.add_argument("--task", choices=("auto", "read", "confirm"), default="auto")
    parser.add_argument("--alone", action="store_true", help="the model reads, without the default engine's findings")
    parser.add_argument("--chat", action="store_true", help="send the model the chat's file, in at most two rounds")
    parser.add_argument("--series", action="store_true", help="check all the books as one text")
    parser.add_argument("--at-once", type=int, default=1, metavar="N", help="books to check at the same time")
    add_llm_arguments(parser)
    raise SystemExit(run_command("llm_slips", lambda: measure(parser.parse_args())))
