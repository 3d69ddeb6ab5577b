"""FicVer for whole books: three sources propose suspects, a small model screens them, and a large one judges."""

import shutil
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import snapshot_download
from safetensors.torch import load_file
from transformers import PreTrainedModel

from ficclaim_core.models.embedding import Embedder
from ficclaim_core.models.loading import load_pretrained
from ficclaim_core.storage.files import read_json
from ficclaim_core.text import details
from ficclaim_core.text.document import Document, Sentence
from ficclaim_core.text.story import Story
from modeling_ficver.book.configuration import DETAIL, NAME, SENTENCE, SURE_NAME, FicVerBookConfig
from modeling_ficver.book.detail_graph import detail_graph
from modeling_ficver.book.judge import Judge
from modeling_ficver.book.matcher import Matcher
from modeling_ficver.book.name_pairs import name_pairs
from modeling_ficver.book.networks import DetailLinker, NameScorer
from modeling_ficver.book.ranker import SentenceRanker
from modeling_ficver.book.readings import first_use_pairs, sentence_reading
from modeling_ficver.book.sentence_features import SentenceFeatures
from modeling_ficver.book.statistics import BookStatistics
from modeling_ficver.book.suspects import Suspect, first_few, shortlist

SHIPPED_WEIGHTS = Path(__file__).parent / "weights"
ADAPTERS = ("matcher", "screen", "judge")
# So many rivals are read for one value, name or sentence.
RIVALS = 3


class FicVerBookModel(PreTrainedModel):
    """Finds the passages of a story, of any length, that contradict each other.

    The small networks are this module's weights. The adapters lie in folders beside them, and load on first use.
    """

    config: FicVerBookConfig
    main_input_name = "story"

    def __init__(self, config: FicVerBookConfig) -> None:
        super().__init__(config)
        self.ranker = SentenceRanker()
        self.linker = DetailLinker(config.use_gnn) if config.budget(DETAIL) else None
        self.name_scorer = NameScorer() if config.budget(NAME) else None
        self.post_init()

    @classmethod
    def open(cls, name: str | Path = SHIPPED_WEIGHTS) -> "FicVerBookModel":
        """`from_pretrained` for a folder or a Hub id, with plain errors. It also opens weights of format 2."""
        folder = Path(name)
        if not (folder / "calibration.json").is_file() or (folder / "config.json").is_file():
            return load_pretrained(cls.from_pretrained, name, use_safetensors=True)
        model = cls(FicVerBookConfig.from_format_2(read_json(folder / "calibration.json")))
        model.ranker.load_state_dict(load_file(folder / "ranker.safetensors"))
        model.name_or_path = str(folder)
        return model.eval()

    def save_pretrained(self, save_directory: str | Path, **options: Any) -> None:
        """Saves the adapters too."""
        if Path(save_directory).resolve() != self.folder.resolve():
            for name in ADAPTERS:
                shutil.copytree(self.folder / name, Path(save_directory, name), dirs_exist_ok=True)
        super().save_pretrained(save_directory, **options)

    def forward(
        self, story: str | Sequence[Sentence], on_sure: Callable[[list[Suspect]], None] | None = None
    ) -> list[Suspect]:
        """Every suspect that was judged, with its confidence, surest first.

        Args:
            story: A text, or its sentences. A suspect's `passage` and `evidence` count those sentences from 0.
            on_sure: Called early with the wrong names that need no judge. They are in the result too.
        """
        story = Story.of(Document(story).sentences if isinstance(story, str) else story)
        names = self.name_suspects(story)
        sure = self._rated(story, [suspect for suspect in names if suspect.source == SURE_NAME])
        if on_sure:
            on_sure(sure)
        doubtful = [suspect for suspect in names if suspect.source == NAME]
        doubtful += self.screened(story, self.detail_suspects(story) + self.sentence_suspects(story))
        return sorted(sure + self._rated(story, self.judged(story, doubtful)), key=lambda one: -one.confidence)

    @torch.inference_mode()
    def name_suspects(self, story: Story) -> list[Suspect]:
        budget, names = self.config.budget(NAME), [detail for detail in story.details if detail.slot == details.NAME]
        if budget is None or self.name_scorer is None or (pairs := name_pairs(story, names)) is None:
            return []
        priors = self.name_scorer(pairs).mean(dim=1).tolist()
        suspects = (Suspect.of_details(NAME, *pair, prior) for pair, prior in zip(pairs.pairs, priors, strict=True))
        ranked = first_few(shortlist(suspects, budget, len(story)), RIVALS, _doubtful_value)
        sure = first_few((one for one in ranked if one.prior >= self.config.sure_name_prior), 1, _doubtful_value)
        for suspect in sure:
            suspect.source, suspect.kind = SURE_NAME, "name"
        settled = {value for suspect in sure for value in _doubtful_value(suspect)}
        return sure + [suspect for suspect in ranked if settled.isdisjoint(_doubtful_value(suspect))]

    @torch.inference_mode()
    def detail_suspects(self, story: Story) -> list[Suspect]:
        budget, values = self.config.budget(DETAIL), [detail for detail in story.details if detail.slot != details.NAME]
        if budget is None or self.linker is None or (graph := detail_graph(story, values, self._embedder)) is None:
            return []
        same_fact, clash = (scores.cpu().numpy() for scores in self.linker(graph))
        is_equal = graph.values[:, 0] > 0
        # Of two values, the doubtful one is that which fewer others bear out, or else the later.
        support = Counter(graph.edges[:, is_equal & (same_fact > 0)].ravel().tolist())
        suspects = []
        for (earlier, later), prior in zip(graph.edges.T[~is_equal].tolist(), clash[~is_equal].tolist(), strict=True):
            doubtful, other = (earlier, later) if support[later] > support[earlier] else (later, earlier)
            suspects.append(Suspect.of_details(DETAIL, values[doubtful], values[other], prior))
        return first_few(shortlist(suspects, budget, len(story)), RIVALS, lambda suspect: suspect.values or ())

    def sentence_suspects(self, story: Story) -> list[Suspect]:
        if (budget := self.config.budget(SENTENCE)) is None or len(story) < 2:
            return []
        rescore = self._matcher.rescorer([sentence_reading(story, index) for index in range(len(story))])
        candidates = self.ranker.candidates(SentenceFeatures(story, self._embedder), rescore)
        return shortlist((Suspect(SENTENCE, c.later, c.earlier, c.prior) for c in candidates), budget, len(story))

    def screened(self, story: Story, suspects: list[Suspect]) -> list[Suspect]:
        """`suspects`, each with the screen's log-odds among its signs."""
        for suspect, verdict in zip(suspects, self._screen.judge([s.reading(story) for s in suspects]), strict=True):
            suspect.signs["screen"] = verdict.log_odds
        return suspects

    def judged(self, story: Story, suspects: list[Suspect]) -> list[Suspect]:
        """The promising ones, each with all its signs."""
        budgets = {source: budget for source in (SENTENCE, DETAIL, NAME) if (budget := self.config.budget(source))}
        ranked = sorted(suspects, key=lambda one: -one.promise(budgets[one.source]))
        promising = (one for one in ranked if one.promise(budgets[one.source]) >= budgets[one.source].bar(len(story)))
        passed = first_few(promising, RIVALS, lambda suspect: [(suspect.source, suspect.passage)])
        statistics = BookStatistics(story)
        for suspect, verdict in zip(passed, self._judge.judge([s.reading(story) for s in passed]), strict=True):
            suspect.kind, suspect.signs["judge"] = verdict.kind, verdict.log_odds
            if suspect.source == SENTENCE:
                suspect.signs |= statistics.signs(suspect.evidence, suspect.passage)
        named = [suspect for suspect in passed if suspect.source == NAME]
        firsts = first_use_pairs(story, [suspect.values or () for suspect in named])
        for suspect, verdict in zip(named, self._judge.judge(firsts), strict=True):
            suspect.signs["first_uses"] = verdict.log_odds
        return passed

    def _rated(self, story: Story, suspects: list[Suspect]) -> list[Suspect]:
        for suspect in suspects:
            suspect.confidence = self.config.probability(suspect.source, suspect.signs, len(story))
        return suspects

    def _init_weights(self, module: torch.nn.Module) -> None:
        """Torch's own initialisation stands."""

    @cached_property
    def folder(self) -> Path:
        """Where the adapters are."""
        if Path(self.name_or_path).is_dir():
            return Path(self.name_or_path)
        patterns = [f"{name}/*" for name in ADAPTERS]
        return Path(snapshot_download(self.name_or_path, revision=self.config._commit_hash, allow_patterns=patterns))

    @cached_property
    def _embedder(self) -> Embedder:
        return Embedder()

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.folder / "matcher")

    @cached_property
    def _screen(self) -> Judge:
        return Judge(self.folder / "screen", "Skimming likely pairs")

    @cached_property
    def _judge(self) -> Judge:
        return Judge(self.folder / "judge", "Reading the likeliest pairs closely")


def _doubtful_value(suspect: Suspect) -> list[str]:
    return [detail.value for detail in suspect.values or ()][:1]
