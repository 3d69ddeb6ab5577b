"""Trains the matcher to tell an error's evidence from the sentences that the ranker confuses with it."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import torch
from accelerate import Accelerator
from peft import LoraConfig, PeftModel, get_peft_model
from peft.helpers import disable_input_dtype_casting

from ficclaim_core.models.embedding import DEFAULT_ENCODER, Embedder
from ficclaim_core.progress import progress
from ficclaim_core.storage.cache import cache_key
from ficclaim_core.storage.files import write_json
from ficclaim_core.storage.outputs import Outputs
from modeling_ficver.book.matcher import BLEND_FILE, Blend, Matcher, encode, load_encoder, load_tokens, matches
from modeling_ficver.book.ranker import SentenceRanker
from modeling_ficver.book.readings import sentence_reading
from modeling_ficver.book.sentence_features import SentenceFeatures
from train_scripts.common.loop import train
from train_scripts.common.settings import TrainingSettings
from train_scripts.engine.adapter import finish_adapter, in_precision_of
from train_scripts.engine.pairs import Pair
from train_scripts.engine.ranker import RankingExample, ranking_loss
from train_scripts.engine.slips import FaultyStory

RANK = 16
ERRORS_PER_GROUP = 16
FEWEST_ERRORS = 4
RIVALS_PER_ERROR = 2
SHARPNESS = 20.0


class Group(NamedTuple):
    """Sentences that are read together, so that each is a wrong answer for all the errors but its own."""

    readings: list[str]
    errors: list[list[tuple[int, int]]]
    """For each error, its right answers as places in `readings`: (earlier, later)."""


def story_groups(drafts: Sequence[FaultyStory], ranker: SentenceRanker, embedder: Embedder) -> Iterator[Group]:
    shuffler = random.Random(0)
    for draft in progress([d for d in drafts if len(d.slips) >= FEWEST_ERRORS], "Choosing rival sentences, story"):
        rivals = defaultdict(list)
        for candidate in ranker.candidates(SentenceFeatures(draft.story, embedder)):
            rivals[candidate.later].append(candidate.earlier)
        errors = [sorted(pairs) for pairs in draft.sentence_pairs if pairs]
        shuffler.shuffle(errors)
        count = max(1, round(len(errors) / ERRORS_PER_GROUP))
        for some in filter(None, (errors[first::count] for first in range(count))):
            indices = {index for pairs in some for pair in pairs for index in pair}
            for pairs in some:
                others = [index for index in rivals[pairs[0][1]] if index not in indices]
                indices.update(shuffler.sample(others, min(len(others), RIVALS_PER_ERROR)))
            place = {index: number for number, index in enumerate(sorted(indices))}
            yield Group(
                [sentence_reading(draft.story, index) for index in place],
                [[(place[earlier], place[later]) for earlier, later in pairs] for pairs in some],
            )


def written_groups(pairs: Sequence[Pair]) -> Iterator[Group]:
    """Errors with no story have only each other for rivals, so those of one kind go together."""
    errors = sorted(pairs, key=lambda pair: pair.kind or "")
    for first in range(0, len(errors), 2 * ERRORS_PER_GROUP):
        some = errors[first : first + 2 * ERRORS_PER_GROUP]
        readings = [text for pair in some for text in (pair.earlier, pair.later)]
        yield Group(readings, [[(place, place + 1)] for place in range(0, len(readings), 2)])


def train_matcher(
    accelerator: Accelerator, groups: Sequence[Group], settings: TrainingSettings, output_dir: Path, outputs: Outputs
) -> None:
    base = load_encoder()
    base.focus.float()
    targets = r".*layer\.\d+\..*(query|key|value|dense)"
    config = LoraConfig(r=RANK, lora_alpha=2 * RANK, target_modules=targets, modules_to_save=["focus"])
    model = get_peft_model(base, config)
    with disable_input_dtype_casting(model):
        history = train(
            accelerator,
            _MatchingLoss(model),
            groups,
            lambda batch: {"groups": batch},
            settings,
            output_dir,
            run_id=cache_key(groups),
        )
    shape = {"base": DEFAULT_ENCODER, "rank": RANK, "contradictions": sum(len(group.errors) for group in groups)}
    finish_adapter(accelerator, model, shape | asdict(settings) | {"losses": history.losses}, output_dir, outputs)


def fit_blend(examples: Sequence[RankingExample], ranker: SentenceRanker, adapter: Path) -> None:
    matcher, cases = Matcher(adapter), []
    with torch.no_grad():
        for example in progress(examples, "Blending, story"):
            facets = matcher.facets([sentence_reading(example.story, index) for index in range(len(example.story))])
            scores = ranker.scores(ranker.describe(example.features), example.pairs, example.rows)
            cases.append((scores, matches(facets[example.rows], facets), example.rows, example.targets))
    weights = torch.tensor([0.5, SHARPNESS / 2, -SHARPNESS / 4], requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=40, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        losses = [ranking_loss(Blend(*weights).of(scores, cosines), *rest) for scores, cosines, *rest in cases]
        (mean := torch.stack(losses).mean()).backward()
        return mean

    optimizer.step(loss)
    write_json(adapter / BLEND_FILE, Blend(*(round(weight, 3) for weight in weights.tolist()))._asdict())


class _MatchingLoss(torch.nn.Module):
    def __init__(self, encoder: PeftModel) -> None:
        super().__init__()
        self.encoder, self._tokens = encoder, load_tokens()

    def train(self, mode: bool = True) -> "_MatchingLoss":
        """Dropout stays off, because a CPU draws the masks slowly."""
        return super().train(False)

    def forward(self, groups: list[Group]) -> dict[str, torch.Tensor]:
        return {"loss": torch.stack([self._of(group) for group in groups]).mean()}

    def _of(self, group: Group) -> torch.Tensor:
        with in_precision_of(self.encoder):
            facets = encode(self.encoder, self._tokens, group.readings)
        scores = (SHARPNESS * matches(facets, facets)).fill_diagonal_(-torch.inf)
        # Pairs compete across the whole book, so an error must also beat the other sentences that match its evidence.
        by_later, by_earlier = scores.log_softmax(dim=1), scores.log_softmax(dim=0)
        losses = []
        for pairs in group.errors:
            earlier, later = (list(side) for side in zip(*pairs, strict=True))
            losses.append(-by_later[later, earlier].logsumexp(0) - by_earlier[later, earlier].max() / 2)
        return torch.stack(losses).sum() / ERRORS_PER_GROUP
