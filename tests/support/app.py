"""The app with no model behind it. `python -m tests.support.app` serves it on a free port."""

import os
import time
from pathlib import Path

from ficclaim_core.progress import progress
from plotcheck.app import AppSettings, serve
from plotcheck.engine import announce_early
from plotcheck.llm import ChatEngine, LLMEngine
from tests.support.fake_engine import FakeEngine


class HeldEngine(FakeEngine):
    """It announces its findings, and then works on for as long as the file `$HOLD` exists."""

    def check(self, sentences):
        report = super().check(sentences)
        announce_early(report.findings)
        for _ in progress(range(10_000), "Holding on"):
            if not Path(os.environ.get("HOLD", "")).is_file():
                break
            time.sleep(0.05)
        return report


def choose_engine(model, llm, task, chat_replies):
    return LLMEngine(llm) if llm else ChatEngine(chat_replies) if chat_replies else HeldEngine()


def stand_in_settings(**changes):
    return AppSettings(choose_engine=choose_engine, local_providers=(), **changes)


if __name__ == "__main__":
    serve(0, open_browser=False, settings=stand_in_settings())
