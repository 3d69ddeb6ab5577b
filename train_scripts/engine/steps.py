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

from ficclaim_core.models.embedding import Embedder
from ficclaim_core.storage.files import read_json_lines, write_text
from plotcheck.local.candidates import Ranker
from plotcheck.local.judge import WEIGHTS_FILE, Judge
from plotcheck.local.matcher import BLEND_FILE
from plotcheck.local.pairing import Pairing
from train_scripts.common.settings import TrainingSettings
from train_scripts.engine.adapter import AdapterShape, train_adapter
from train_scripts.engine.calibrate import calibrate
from train_scripts.engine.drafts import Edit, edited_drafts, load_book_edits, load_edits, load_texts
from train_scripts.engine.matcher import fit_blend, story_groups, train_matcher, written_groups
from train_scripts.engine.pairs import MINING_PRIOR, Item, Material, Pair, is_modern, written_items
from train_scripts.engine.ranker import ranking_examples, train_ranker

T = TypeVar("T")

SCREEN = AdapterShape("cross-encoder/nli-deberta-v3-xsmall", layers=12, rank=16)
JUDGE = AdapterShape("MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli", layers=14, rank=12)
MINED_PAIRS = 26_000
FEW_STORIES = 40


@dataclass
class EngineTraining:
    accelerator: Accelerator
    data: Path
    work: Path
    scale: float = 1.0
    """Multiplies every number of examples. The shipped weights use 1, which suits two cores."""

    def first_stage(self) -> None:
        ranker_file, matcher = self.work / "ranker.safetensors", self.work / "matcher"
        if (matcher / BLEND_FILE).exists():
            return
        training, validation = (edited_drafts(self.data, split) for split in ("train", "validation"))
        held_out = ranking_examples(validation, Embedder())
        if not ranker_file.exists():
            train_ranker(self.accelerator, ranking_examples(training, Embedder()), held_out, ranker_file)
        ranker = Ranker.load(ranker_file)
        if not (matcher / WEIGHTS_FILE).exists():
            groups = [*story_groups(training, ranker, Embedder()), *written_groups(list(written_items()))]
            train_matcher(self.accelerator, groups, matcher)
        if self.accelerator.is_main_process:
            fit_blend(held_out, ranker, matcher)
        self.accelerator.wait_for_everyone()

    def story_screen(self) -> Path:
        """Round 1: the negatives are the first stage's candidates in clean stories."""

        def pairs() -> list[Pair]:
            items = self._sample(self._stories.items, 5200)
            written = self._sample(list(written_items()), 600)
            twins = [item.twin for item in items[::2]] + [item.decoy for item in items[1::5] + written if item.decoy]
            return [item.error for item in items + written] + twins + self._stories.clean[: self._count(8000)]

        return self._adapter("story-screen", SCREEN, pairs, TrainingSettings(batch_size=12, learning_rate=8e-4))

    def first_judge(self) -> Path:
        """Round 2: the negatives are the screen's false alarms, in pairs that it was not trained on."""

        def pairs() -> list[Pair]:
            found = [item for item in self._stories.items if item.prior > MINING_PRIOR]
            items = self._sample([item for item in self._modern_items if item.prior > MINING_PRIOR], 1400)
            items += self._sample([item for item in found if not is_modern(item.error.item or "")], 1900)
            written = self._sample(list(written_items()), 250)
            twins = [item.twin for item in items[::2]] + [item.decoy for item in items[1::12] + written if item.decoy]
            return [item.error for item in items + written] + twins + self._story_alarms[: self._count(2800)]

        return self._adapter("first-judge", JUDGE, pairs, TrainingSettings(batch_size=6, learning_rate=3e-4))

    def story_judge(self) -> Path:
        """Round 3: the judge goes on learning, from its own false alarms and from errors that it has not seen."""

        def pairs() -> list[Pair]:
            seen = set(self._kept("first-judge-pairs", list))
            suspects = sorted(self._story_alarms, key=seen.__contains__)[: self._count(1000)]
            alarms = _most_suspected(self.first_judge(), suspects, len(suspects) // 3)
            used = {pair.item for pair in seen}
            unused = [item for item in self._stories.items if item.prior > MINING_PRIOR and item.error.item not in used]
            items = self._sample(unused, 330)
            return [item.error for item in items] + [item.twin for item in items[::2]] + alarms

        settings = TrainingSettings(batch_size=6, learning_rate=1e-4)
        return self._adapter("story-judge", JUDGE, pairs, settings, self.first_judge)

    def book_screen(self) -> Path:
        """Round 4: the screen goes on to books."""

        def pairs() -> list[Pair]:
            items = self._sample(self._books.items, 1700) + self._sample(self._few_stories.items, 250)
            twins = [item.twin for item in items[::4]] + [item.decoy for item in items[1::8] if item.decoy]
            clean = self._books.clean[: self._count(1900)] + self._few_stories.clean[: self._count(200)]
            return [item.error for item in items] + twins + clean

        settings = TrainingSettings(batch_size=12, learning_rate=4e-4)
        return self._adapter("book-screen", SCREEN, pairs, settings, self.story_screen)

    def book_judge(self) -> Path:
        """Round 5: so does the judge, with that screen's false alarms."""

        def pairs() -> list[Pair]:
            seen = set(self._kept("book-screen-pairs", list))
            unseen = [pair for pair in self._books.clean if pair not in seen][: self._count(9000)]
            alarms = _most_suspected(self.book_screen(), unseen, len(unseen) // 7)
            items = self._sample([item for item in self._books.items if item.prior > MINING_PRIOR], 1000)
            items += self._sample([item for item in self._few_stories.items if item.prior > MINING_PRIOR], 220)
            twins = [item.twin for item in items[::3]] + [item.decoy for item in items[1::12] if item.decoy]
            return [item.error for item in items] + twins + alarms

        settings = TrainingSettings(batch_size=6, learning_rate=2e-4)
        return self._adapter("book-judge", JUDGE, pairs, settings, self.story_judge)

    def screen(self) -> Path:
        """Round 6: the screen is cheap enough to read every error of the books."""

        def pairs() -> list[Pair]:
            items = self._sample(self._books.items + self._modern_items, 14_000)
            clean = self._sample(self._books.clean + self._few_stories.clean, 20_000)
            return [item.error for item in items] + [item.twin for item in items[::2]] + clean

        settings = TrainingSettings(batch_size=16, learning_rate=7e-4)
        return self._adapter("screen", SCREEN, pairs, settings, self.book_screen)

    def judge(self) -> Path:
        """Round 7: the judge reads more of them, with more of the screen's false alarms."""

        def pairs() -> list[Pair]:
            suspects = self._books.clean[-self._count(16_000) :]
            items = self._sample(self._books.items + self._modern_items, 1800)
            alarms = _most_suspected(self.book_screen(), suspects, len(suspects) // 9)
            return [item.error for item in items] + [item.twin for item in items[::3]] + alarms

        settings = TrainingSettings(batch_size=6, learning_rate=2e-4)
        return self._adapter("judge", JUDGE, pairs, settings, self.book_judge)

    def weights(self) -> Path:
        """Every step, ending in a folder that `LocalEngine` opens."""
        self.first_stage()
        adapters, folder = (self.work / "matcher", self.screen(), self.judge()), self.work / "weights"
        if self.accelerator.is_main_process:
            for adapter in adapters:
                shutil.copytree(adapter, folder / adapter.name, dirs_exist_ok=True)
            shutil.copy(self.work / "ranker.safetensors", folder)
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
        return round(count * self.scale)

    def _sample(self, examples: Sequence[T], count: int) -> list[T]:
        return random.Random(0).sample(examples, min(len(examples), self._count(count)))

    def _material(self, edits: list[Edit]) -> Material:
        return Material(load_texts(self.data, "train"), edits, Pairing(self.work))

    @cached_property
    def _stories(self) -> Material:
        return self._material(load_edits("train"))

    @cached_property
    def _books(self) -> Material:
        return self._material(load_book_edits("train"))

    @property
    def _modern_items(self) -> list[Item]:
        return [item for item in self._stories.items if is_modern(item.error.item or "")]

    @cached_property
    def _few_stories(self) -> Material:
        """Mixed in with the books, so that an adapter does not forget short texts."""
        edits = load_edits("train")
        ids = sorted({edit["story_id"] for edit in edits})
        chosen = random.Random(0).sample(ids, min(len(ids), FEW_STORIES))
        return self._material([edit for edit in edits if edit["story_id"] in chosen])

    @cached_property
    def _story_alarms(self) -> list[Pair]:
        """Clean pairs that the screen suspects, shuffled."""

        def pairs() -> list[Pair]:
            seen = set(self._kept("story-screen-pairs", list))
            unseen = [pair for pair in self._stories.clean if pair not in seen][: self._count(MINED_PAIRS)]
            return _most_suspected(self.story_screen(), unseen, len(unseen) // 8)

        alarms = self._kept("story-alarms", pairs)
        return random.Random(0).sample(alarms, len(alarms))


def _most_suspected(adapter: Path, pairs: list[Pair], count: int) -> list[Pair]:
    verdicts = Judge(adapter, "Mining false alarms").judge([(pair.earlier, pair.later) for pair in pairs])
    return [pair for _, pair in sorted(zip(verdicts, pairs, strict=True), key=lambda row: row[0], reverse=True)][:count]
