"""The steps that train the default engine. Each leaves its result in the work folder, and is skipped if it is there."""

import json
import random
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from pathlib import Path

from accelerate import Accelerator

from ficclaim_core.embedding import Embedder
from ficclaim_core.files import read_json_lines, write_text
from plotcheck.local.candidates import Ranker
from plotcheck.local.judge import Judge
from train_scripts.judge.adapter import AdapterShape, train_adapter
from train_scripts.judge.calibrate import calibrate
from train_scripts.judge.drafts import analyse, drafts, load_edits, load_texts, read_parts
from train_scripts.judge.pairs import Item, Pair, clean_pairs, story_items, written_items
from train_scripts.judge.ranker import ranking_examples, train_ranker
from train_scripts.settings import TrainingSettings

SCREEN = AdapterShape("cross-encoder/nli-deberta-v3-xsmall", layers=12, rank=16)
JUDGE = AdapterShape("MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli", layers=14, rank=12)
MINING_PRIOR = -3.8
MINED_PAIRS = 26_000
# Long pairs cost the most and teach no more.
LONGEST_PAIR_WORDS = 80


@dataclass
class EngineTraining:
    accelerator: Accelerator
    data: Path
    work: Path
    scale: float = 1.0
    """Multiplies every number of examples. The shipped weights use 1, which suits two cores."""

    def ranker(self) -> Ranker:
        path = self.work / "ranker.safetensors"
        if not path.exists():
            training, validation = (
                ranking_examples(list(drafts(load_texts(self.data, split), load_edits(split), "broken")), Embedder())
                for split in ("train", "validation")
            )
            train_ranker(self.accelerator, training, validation, path)
        return Ranker.load(path)

    def screen(self) -> Path:
        """Round 1: the negatives are the ranker's candidates in clean stories."""

        def pairs() -> list[Pair]:
            items = self._sample(self._items, 5200)
            written = self._sample(list(written_items()), 600)
            twins = [item.twin for item in items[::2]] + [item.decoy for item in items[1::5] + written if item.decoy]
            return [item.error for item in items + written] + twins + self._clean[: self._count(8000)]

        return self._adapter("screen", SCREEN, pairs, TrainingSettings(batch_size=12, learning_rate=8e-4))

    def first_judge(self) -> Path:
        """Round 2: the negatives are the screen's false alarms, in pairs that it was not trained on."""

        def pairs() -> list[Pair]:
            found = [item for item in self._items if item.prior > MINING_PRIOR]
            items = self._sample([item for item in found if _is_modern(item.error.item or "")], 1400)
            items += self._sample([item for item in found if not _is_modern(item.error.item or "")], 1900)
            written = self._sample(list(written_items()), 250)
            twins = [item.twin for item in items[::2]] + [item.decoy for item in items[1::12] + written if item.decoy]
            return [item.error for item in items + written] + twins + self._screen_alarms[: self._count(2800)]

        return self._adapter("first-judge", JUDGE, pairs, TrainingSettings(batch_size=6, learning_rate=3e-4))

    def judge(self) -> Path:
        """Round 3: the judge goes on learning, from its own false alarms and from errors that it has not seen."""
        first = self.first_judge()

        def pairs() -> list[Pair]:
            seen = set(self._kept("first-judge-pairs", list))
            suspects = sorted(self._screen_alarms, key=seen.__contains__)[: self._count(1000)]
            alarms = _most_suspected(first, suspects, len(suspects) // 3)
            used = {pair.item for pair in seen}
            items = self._sample([i for i in self._items if i.prior > MINING_PRIOR and i.error.item not in used], 330)
            return [item.error for item in items] + [item.twin for item in items[::2]] + alarms

        return self._adapter("judge", JUDGE, pairs, TrainingSettings(batch_size=6, learning_rate=1e-4), first)

    def weights(self) -> Path:
        """Every step, ending in a folder that `LocalEngine` opens."""
        self.ranker()
        adapters, folder = (self.screen(), self.judge()), self.work / "weights"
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
        start_from: Path | None = None,
    ) -> Path:
        folder = self.work / name
        if not (folder / "adapter_model.safetensors").exists():
            train_adapter(
                self.accelerator, shape, self._kept(f"{name}-pairs", make_pairs), settings, folder, start_from
            )
        return folder

    def _kept(self, name: str, make_pairs: Callable[[], list[Pair]]) -> list[Pair]:
        path = self.work / f"{name}.jsonl"
        with self.accelerator.main_process_first():
            if not path.exists():
                write_text(path, "".join(json.dumps(pair._asdict()) + "\n" for pair in make_pairs()))
        return [Pair.from_row(row) for row in read_json_lines(path)]

    def _count(self, count: int) -> int:
        return round(count * self.scale)

    def _sample(self, items: Sequence[Item], count: int) -> list[Item]:
        return random.Random(0).sample(items, min(len(items), self._count(count)))

    @cached_property
    def _items(self) -> list[Item]:
        texts, edits = load_texts(self.data, "train"), load_edits("train")
        items = story_items(drafts(texts, edits, "broken"), drafts(texts, edits, "sound"), self.ranker(), Embedder())
        return [item for item in items if _is_short(item.error)]

    @cached_property
    def _clean(self) -> list[Pair]:
        """Candidates in the unedited training stories, shuffled, with modern and old prose in turn."""
        texts, kinds = read_parts(load_texts(self.data, "train"), load_edits("train")), []
        for modern in (True, False):
            stories = (analyse(text) for story_id, text in texts.items() if _is_modern(story_id) == modern)
            pairs = [pair for pair in clean_pairs(stories, self.ranker(), Embedder(), MINING_PRIOR) if _is_short(pair)]
            kinds.append(random.Random(0).sample(pairs, len(pairs)))
        return [pair for turn in zip_longest(*kinds) for pair in turn if pair]

    @cached_property
    def _screen_alarms(self) -> list[Pair]:
        """Clean pairs that the screen suspects, shuffled."""

        def pairs() -> list[Pair]:
            seen = set(self._kept("screen-pairs", list))
            unseen = [pair for pair in self._clean if pair not in seen][: self._count(MINED_PAIRS)]
            return _most_suspected(self.screen(), unseen, len(unseen) // 8)

        alarms = self._kept("screen-alarms", pairs)
        return random.Random(0).sample(alarms, len(alarms))


def _most_suspected(adapter: Path, pairs: list[Pair], count: int) -> list[Pair]:
    verdicts = Judge(adapter, "Mining false alarms").judge([(pair.earlier, pair.later) for pair in pairs])
    return [pair for _, pair in sorted(zip(verdicts, pairs, strict=True), key=lambda row: row[0], reverse=True)][:count]


def _is_short(pair: Pair) -> bool:
    return len(pair.earlier.split()) + len(pair.later.split()) <= LONGEST_PAIR_WORDS


def _is_modern(story_id: str) -> bool:
    """The project's own stories are the only present-day prose that shipped weights may learn from."""
    return story_id.startswith(("bundled/", "written/"))
