"""Counts what the LLM engine sends and receives for one novel, stage by stage, beside what `--dry-run` expects.

python -m benchmarks.llm.cost DATA --llm MODEL --base-url URL
"""

import argparse
import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.engine.planted_cases import load_planted
from benchmarks.record import record
from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import Conversation, Reply, add_llm_arguments, llm_from_arguments
from ficclaim_core.readers import document_from_text
from ficclaim_core.terminal import run_command
from plotcheck.llm import LLMEngine


def measure(options: argparse.Namespace) -> None:
    llm = llm_from_arguments(options)
    if llm is None:
        raise FicClaimError("There is no model to measure. Give --llm MODEL.")
    text = load_planted(options.data, options.data / "planted" / "novel.jsonl")[0].text("broken")
    sentences, engine, chat = document_from_text(text).sentences, LLMEngine(llm), llm.chat
    stages: dict[str, Counter[str]] = defaultdict(Counter)

    def counted_chat(conversations: Sequence[Conversation], **settings: Any) -> list[Reply]:
        replies = chat(conversations, **settings)
        written = [llm.count_tokens(reply.text) for reply in replies]
        counts = {
            "requests": len(replies),
            "tokens sent": sum(map(llm.prompt_tokens, conversations)),
            "tokens received": sum(written),
            "replies over their allowance": sum(count > settings["max_tokens"] for count in written),
        }
        for stage in (settings["label"].split(",")[0], "All"):
            stages[stage].update(counts)
        return replies

    plan = engine.plan(sentences)
    with patch.object(llm, "chat", counted_chat):
        report = engine.check(sentences)
    stages["All"] = stages.pop("All")
    stages["Expected by `--dry-run`"] = Counter(
        {"requests": plan.requests + plan.later_requests, "tokens sent": plan.tokens + plan.later_tokens}
    )
    rows = [{"stage": stage, **counts} for stage, counts in stages.items()]
    details = {"words": len(text.split()), "skipped": len(report.skipped), "notes": report.notes}
    record("llm-cost", f"python -m benchmarks.llm.cost DATA --llm {llm.model}", {"stages": rows}, **details)
    print(*rows, details, sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder with novels/ and planted/")
    add_llm_arguments(parser)
    # The plan leaves out what is cached, so the count starts from an empty cache.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        os.environ["FICCLAIM_CACHE"] = cache
        raise SystemExit(run_command("llm_cost", lambda: measure(parser.parse_args())))
