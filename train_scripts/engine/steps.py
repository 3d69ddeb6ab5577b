"""The steps that train the default engine. Each leaves its result in the work folder, and is skipped if it is there."""

import json
import random
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from pathlib import Path

import torch
from accelerate import Accelerator
from safetensors.torch import load_file, save_file

from ficclaim_core.models.embedding import Embedder
from ficclaim_core.progress import progress
from ficclaim_core.storage.files import read_json_lines, write_text
from ficclaim_core.storage.outputs import Outputs
from modeling_ficver.book.adapters import WEIGHTS_FILE
from modeling_ficver.book.configuration import NAME, FicVerBookConfig
from modeling_ficver.book.judge import Judge
from modeling_ficver.book.matcher import BLEND_FILE
from modeling_ficver.book.modeling import FicVerBookModel
from train_scripts.engine.adapter import train_adapter
from train_scripts.engine.corpus import Corpus
from train_scripts.engine.matcher import fit_blend, story_groups, train_matcher, written_groups
from train_scripts.engine.networks import linking_example, linking_loss, naming_example, naming_loss, train_network
from train_scripts.engine.pairs import MinedPair, Pair, choose_pairs, mine_pairs, written_errors
from train_scripts.engine.ranker import ranker_loss, ranking_examples
from train_scripts.engine.recipe import EngineRecipe, JudgeSettings
from train_scripts.engine.slips import FaultyStory

# The screen reads this many sound pairs for each that the judge will learn from.
MINED_PER_PAIR = 3


@dataclass
class EngineTraining:
    accelerator: Accelerator
    recipe: EngineRecipe
    data: Path | None
    work: Path
    outputs: Outputs
    start_from: Path | None = None
    """Weights whose ranker and matcher are kept, and whose screen and judge go on learning."""
    scale: float = 1.0

    def run(self) -> None:
        """Every step, ending in `work/weights`."""
        from train_scripts.engine.calibrate import calibrate

        self._sentence_sources()
        self._network("linker", linking_loss, lambda: (linking_example(one, self._embedder) for one in self._stories))
        drafts = self._corpus.renamed_drafts()
        self._network("name_scorer", naming_loss, lambda: map(naming_example, chain(self._stories, drafts)))
        self._adapter("screen", self.recipe.screen, self._screen_pairs)
        self._adapter("judge", self.recipe.judge, self._judge_pairs)
        if self.accelerator.is_main_process:
            validation = Corpus(self.data, "validation", self.recipe.data)
            results = calibrate(self._model.eval(), validation, self.recipe.calibration)
            with self.outputs.files_in(self.work / "weights", last=["config.json"]) as draft:
                self._model.save_pretrained(draft)
                write_text(draft / "validation.json", json.dumps(results, indent=2) + "\n")

    def _sentence_sources(self) -> None:
        matcher, ranker = self.work / "matcher", self._model.ranker
        with self.accelerator.main_process_first():
            if self.start_from and not (matcher / BLEND_FILE).exists():
                self.work.mkdir(parents=True, exist_ok=True)
                save_file(FicVerBookModel.open(self.start_from).ranker.state_dict(), self.work / "ranker.safetensors")
                shutil.copytree(self.start_from / "matcher", matcher, dirs_exist_ok=True)
        self._network("ranker", ranker_loss, lambda: ranking_examples(self._stories, self._embedder))
        if not (matcher / WEIGHTS_FILE).exists():
            groups = [*story_groups(self._stories, ranker, self._embedder)]
            groups += written_groups(written_errors()[: self._count(len(written_errors()))])
            train_matcher(self.accelerator, groups, self.recipe.matcher, matcher, self.outputs)
        if self.accelerator.is_main_process and not (matcher / BLEND_FILE).exists():
            held_out = Corpus(self.data, "validation", self.recipe.data).drafts()
            fit_blend(ranking_examples(held_out, self._embedder), ranker, matcher)
        self.accelerator.wait_for_everyone()

    def _network(self, name: str, loss: Callable[..., torch.Tensor], examples: Callable[[], Iterable[object]]) -> None:
        network, path = getattr(self._model, name), self.work / f"{name}.safetensors"
        if not path.exists():
            made = progress(examples(), f"Examples for the {name.replace('_', ' ')}")
            train_network(self.accelerator, network, loss, made, getattr(self.recipe, name), path)
        network.load_state_dict(load_file(path))
        network.cpu().eval()

    def _adapter(self, name: str, settings: JudgeSettings, choose: Callable[[str, int, int, int], list[Pair]]) -> None:
        def pairs(number: int) -> Iterable[Pair]:
            for source, (errors, sound) in settings.rounds[number].items():
                yield from choose(source, self._count(errors), self._count(sound), number)

        start = self.start_from and self.start_from / name
        for number in range(len(settings.rounds)):
            folder = self.work / (name if number == len(settings.rounds) - 1 else f"{name}-{number + 1}")
            if not (folder / WEIGHTS_FILE).exists():
                kept = [Pair(**row) for row in self._kept(f"{folder.name}-pairs", partial(pairs, number))]
                train_adapter(self.accelerator, settings.shape, kept, settings.training, folder, self.outputs, start)
            start = folder

    def _screen_pairs(self, source: str, errors: int, sound: int, seed: int) -> list[Pair]:
        mined, shuffler = [one for one in self._mined if one.source == source], random.Random(seed)
        return choose_pairs(mined, errors, sound, [one.prior + shuffler.gauss(0, 2) for one in mined], seed)

    def _judge_pairs(self, source: str, errors: int, sound: int, seed: int) -> list[Pair]:
        """The judge's sound pairs are those that the stages before it most suspect."""
        ranked = sorted((one for one in self._mined if one.source == source), key=lambda one: -one.prior)
        if source == NAME:
            return choose_pairs(ranked, errors, sound, [one.prior for one in ranked], seed)
        wrong, right = [one for one in ranked if one.kind], [one for one in ranked if not one.kind]
        right = right[: MINED_PER_PAIR * sound]
        verdicts = Judge(self.work / "screen", "Mining false alarms").judge([one.pair[:2] for one in right])
        hardness = [verdict.log_odds + one.prior / 2 for verdict, one in zip(verdicts, right, strict=True)]
        return choose_pairs(right + wrong, errors, sound, hardness + [0.0] * len(wrong), seed)

    @cached_property
    def _mined(self) -> list[MinedPair]:
        def pairs() -> Iterable[MinedPair]:
            found = (
                one for faulty in progress(self._stories, "Pairing, story") for one in mine_pairs(self._model, faulty)
            )
            # A novella's drafts have most of their sound pairs in common.
            return {one.pair: one for one in found}.values()

        return [MinedPair(**row) for row in self._kept("mined", pairs)]

    def _kept(self, name: str, make: Callable[[], Iterable[Pair | MinedPair]]) -> Iterable[dict]:
        path = self.work / f"{name}.jsonl"
        with self.accelerator.main_process_first():
            if not path.exists():
                write_text(path, "".join(json.dumps(pair._asdict()) + "\n" for pair in make()))
        return read_json_lines(path)

    def _count(self, count: int) -> int:
        return max(1, round(count * self.scale))

    @cached_property
    def _model(self) -> FicVerBookModel:
        model = FicVerBookModel(FicVerBookConfig(**self.recipe.model))
        model.name_or_path = str(self.work)
        return model

    @cached_property
    def _corpus(self) -> Corpus:
        return Corpus(self.data, "train", self.recipe.data)

    @cached_property
    def _stories(self) -> list[FaultyStory]:
        return self._corpus.drafts()

    @cached_property
    def _embedder(self) -> Embedder:
        return Embedder()
