"""The steps that train the default engine. Each leaves its result in the work folder, and is skipped if it is there."""

import json
import random
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from accelerate import Accelerator

from ficclaim_core.embedding import Embedder
from ficclaim_core.files import read_json_lines, write_text
from plotcheck.local.judge import Judge
from plotcheck.local.matcher import BLEND_FILE, Matcher
from train_scripts.judge.adapter import WEIGHTS_FILE, AdapterShape, train_adapter
from train_scripts.judge.calibrate import calibrate
from train_scripts.judge.drafts import edited_drafts, load_book_edits, load_edits, load_texts
from train_scripts.judge.lessons import Lesson, read_lessons
from train_scripts.judge.matcher import fit_blend, train_matcher
from train_scripts.judge.pairs import Item, Pair, clean_pairs, story_items, written_items
from train_scripts.judge.ranker import ranking_examples, train_ranker
from train_scripts.settings import TrainingSettings

T = TypeVar("T")

SCREEN = AdapterShape("cross-encoder/nli-deberta-v3-xsmall", layers=12, rank=32)
JUDGE = AdapterShape("MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli", layers=24, rank=12)
# An error that the judge still finds this unlikely, having trained on it, seldom shows in its two sentences.
UNLEARNABLE = -3.5


@dataclass
class EngineTraining:
    accelerator: Accelerator
    data: Path
    work: Path
    scale: float = 1.0
    """Multiplies the judges' numbers of examples. The shipped weights use 1, which needs a GPU."""

    def ranker(self) -> Path:
        path = self.work / "ranker.safetensors"
        if not path.exists():
            splits = (edited_drafts(self.data, split) for split in ("train", "validation"))
            training, validation = (ranking_examples(drafts, Embedder()) for drafts in splits)
            train_ranker(self.accelerator, training, validation, path)
        return path

    def matcher(self) -> Path:
        folder = self.work / "matcher"
        if not (folder / BLEND_FILE).exists():
            held_out = [version for lesson in self._read("validation") for version in lesson.edited]
            if not (folder / WEIGHTS_FILE).exists():
                training = [version for lesson in self._lessons for version in lesson.edited]
                train_matcher(self.accelerator, training, held_out, folder)
            if self.accelerator.is_main_process:
                fit_blend(held_out, folder)
            self.accelerator.wait_for_everyone()
        return folder

    def first_screen(self) -> Path:
        """Round 1: the sound pairs are the first stage's candidates in clean stories."""

        def pairs() -> list[Pair]:
            items = self._items
            twins = [item.twin for item in items[::2]] + [item.decoy for item in items[1::4] if item.decoy]
            return [item.error for item in items] + twins + self._clean[: self._count(50_000)]

        return self._adapter("first-screen", SCREEN, pairs, TrainingSettings(batch_size=64, learning_rate=1e-3))

    def first_judge(self) -> Path:
        """Round 2: they are the screen's false alarms."""

        def pairs() -> list[Pair]:
            items = self._items
            twins = [item.twin for number, item in enumerate(items) if number % 3]
            twins += [item.decoy for item in items[::3] if item.decoy]
            alarms = self._sample(self._suspects[: len(self._suspects) // 2], 36_000)
            return [item.error for item in items] + twins + alarms

        return self._adapter("first-judge", JUDGE, pairs, TrainingSettings(batch_size=64, learning_rate=5e-4))

    def judge(self) -> Path:
        """Round 3: the judge goes on learning, from its own false alarms."""

        def pairs() -> list[Pair]:
            odds = _log_odds(self.first_judge(), [*(item.error for item in self._items), *self._suspects])
            items = [item for item in self._items if odds[item.error] > UNLEARNABLE]
            twins = [item.twin for number, item in enumerate(items) if number % 3 != 1]
            twins += [item.decoy for item in items[1::3] if item.decoy]
            alarms, count = sorted(self._suspects, key=odds.__getitem__, reverse=True), self._count(26_000)
            return [item.error for item in items] + twins + alarms[:count] + self._sample(alarms[count:], 8000)

        settings = TrainingSettings(batch_size=64, learning_rate=3e-4)
        return self._adapter("judge", JUDGE, pairs, settings, self.first_judge)

    def screen(self) -> Path:
        """Round 4: the screen learns to give the judge's log-odds, which say more than a label does."""

        def pairs() -> list[Pair]:
            edits = [pair for item in self._items for pair in (item.error, item.twin, *item.unlabelled)]
            sound = dict.fromkeys(self._suspects + self._clean[-self._count(30_000) :])
            return [pair._replace(log_odds=odds) for pair, odds in _log_odds(self.judge(), [*edits, *sound]).items()]

        settings = TrainingSettings(epochs=2, batch_size=192, learning_rate=1.5e-3)
        return self._adapter("screen", SCREEN, pairs, settings, self.first_screen)

    def weights(self) -> Path:
        """Every step, ending in a folder that `LocalEngine` opens."""
        ranker, adapters, folder = self.ranker(), (self.matcher(), self.judge(), self.screen()), self.work / "weights"
        if self.accelerator.is_main_process:
            for adapter in adapters:
                shutil.copytree(adapter, folder / adapter.name, dirs_exist_ok=True)
            shutil.copy(ranker, folder)
            calibrate(self.data, folder)
        return folder

    def _adapter(
        self,
        name: str,
        shape: AdapterShape,
        make_pairs: Callable[[], list[Pair]],
        settings: TrainingSettings,
        earlier_round: Callable[[], Path] | None = None,
    ) -> Path:
        folder = self.work / name
        if not (folder / WEIGHTS_FILE).exists():
            start_from = earlier_round() if earlier_round else None
            pairs = self._kept(f"{name}-pairs", make_pairs)
            train_adapter(self.accelerator, shape, pairs, settings, folder, start_from)
        return folder

    def _kept(self, name: str, make_pairs: Callable[[], list[Pair]]) -> list[Pair]:
        path = self.work / f"{name}.jsonl"
        with self.accelerator.main_process_first():
            if not path.exists():
                write_text(path, "".join(json.dumps(pair._asdict()) + "\n" for pair in make_pairs()))
        return [Pair.from_row(row) for row in read_json_lines(path)]

    def _count(self, count: int) -> int:
        return max(1, round(count * self.scale))

    def _sample(self, examples: Sequence[T], count: int) -> list[T]:
        return random.Random(0).sample(examples, min(len(examples), self._count(count)))

    def _read(self, split: str) -> list[Lesson]:
        return read_lessons(load_texts(self.data, split), load_edits(split) + load_book_edits(split), self.ranker())

    @cached_property
    def _lessons(self) -> list[Lesson]:
        return self._read("train")

    @cached_property
    def _items(self) -> list[Item]:
        return self._sample([*story_items(self._lessons, Matcher(self.matcher())), *written_items()], 25_000)

    @cached_property
    def _clean(self) -> list[Pair]:
        return self._sample(list(clean_pairs(self._lessons, Matcher(self.matcher()))), 450_000)

    @cached_property
    def _suspects(self) -> list[Pair]:
        """The clean pairs that the first screen most suspects, the likeliest first."""

        def pairs() -> list[Pair]:
            odds = _log_odds(self.first_screen(), self._clean)
            return sorted(odds, key=odds.__getitem__, reverse=True)[: self._count(130_000)]

        return self._kept("suspects", pairs)


def _log_odds(adapter: Path, pairs: list[Pair]) -> dict[Pair, float]:
    verdicts = Judge(adapter, "Mining pairs").judge([(pair.earlier, pair.later) for pair in pairs])
    return {pair: verdict.log_odds for pair, verdict in zip(pairs, verdicts, strict=True)}
