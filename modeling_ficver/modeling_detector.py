"""The contract that FicVer and every baseline meet: a batch of stories in, one probability a sentence out."""

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModel, PreTrainedModel
from transformers import initialization as init
from transformers.utils import ModelOutput

from .configuration_ficver import DetectorConfig

# The score of what may not be chosen. It is finite, so that a row with no choice gives no NaN.
EXCLUDED = -1e4
IGNORED = -100
PADDING_WORD, UNKNOWN_WORD = 0, 1
RESERVED_WORDS = 2
# Sentences whose lengths are within this ratio go through the encoder together.
LENGTH_RATIO = 1.6
SHORT_SENTENCE = 8
TOKENS_PER_PASS = 2048


@dataclass
class DetectorOutput(ModelOutput):
    loss: Tensor | None = None
    logits: Tensor | None = None
    """(stories, sentences)"""
    probabilities: Tensor | None = None
    """(stories, sentences), and 0 at padding."""
    evidence_logits: Tensor | None = None
    """(stories, sentences, sentences): how well the second sentence explains a flag on the first."""
    flags: Tensor | None = None
    """(stories, sentences): 1 where the probability is above the config's `threshold`."""


class SilentLinear(nn.Linear):
    """Starts at zero, so that it adds no noise to a score before it has learned something."""


class Detector(PreTrainedModel):
    """Subclasses define `score`. The probabilities, the loss and the first weights are the same for all."""

    main_input_name = "sentence_mask"
    _supports_sdpa = True
    # The loss is a mean over the batch, which `Trainer` must divide among accumulation steps.
    accepts_loss_kwargs = False
    training_dtype: torch.dtype | None = None

    def mixed_precision(self) -> AbstractContextManager[Any]:
        """For the heavy layers, and in training only, so that a model's scores do not depend on the hardware."""
        return lowered(self.device, self.training_dtype if self.training else None)

    def score(self, sentence_mask: Tensor, **inputs: Any) -> tuple[Tensor, Tensor | None]:
        """The sentences' logits, and the evidence logits if the model has them."""
        raise NotImplementedError

    def forward(
        self,
        sentence_mask: Tensor,
        labels: Tensor | None = None,
        sentences: list[list[str]] | None = None,
        evidence_indices: Any = None,
        story_weights: Tensor | None = None,
        **inputs: Any,
    ) -> DetectorOutput:
        """Score a batch that `FicVerProcessor` or `FicVerCollator` made.

        Args:
            sentence_mask: (stories, sentences), true at real sentences.
            labels: The same shape: 1 for an error, 0 for a sound sentence and -100 for one to ignore.
            sentences: The text, for the baselines that read nothing else.
            evidence_indices: Unused. `Trainer` keeps for the collator only the columns that are named here.
            story_weights: The stories' shares of the loss, which are equal by default.
            inputs: The features, and `evidence_labels`: (stories, sentences, sentences), true at errors' evidence.
        """
        mask = sentence_mask.bool()
        logits, evidence_logits = self.score(mask, sentences=sentences, **inputs)
        logits = logits.float().masked_fill(~mask, EXCLUDED)
        probabilities = mask * (logits.softmax(-1) if self.config.activation == "softmax" else logits.sigmoid())
        loss = None
        if labels is not None:
            known = mask & (labels != IGNORED)
            losses = self._sentence_losses(logits, labels.float() * known, known)
            if evidence_logits is not None and (pointed := inputs.get("evidence_labels")) is not None:
                losses = losses + _evidence_losses(evidence_logits.float(), pointed.bool()) / mask.sum(-1)
            loss = losses.mean() if story_weights is None else (losses * story_weights).sum()
        flags = (probabilities > self.config.threshold).long()
        return DetectorOutput(loss, logits, probabilities, evidence_logits, flags)

    def _sentence_losses(self, logits: Tensor, labels: Tensor, known: Tensor) -> Tensor:
        if self.config.activation == "softmax":
            if self.config.double_softmax:
                logits = logits.masked_fill(~known, EXCLUDED).softmax(-1)
            chances = logits.masked_fill(~known, EXCLUDED).log_softmax(-1)
            return -(chances * labels).sum(-1) / labels.sum(-1).clamp(min=1)
        losses = functional.binary_cross_entropy_with_logits(logits, labels, reduction="none")
        return (losses * known).sum(-1) / known.sum(-1).clamp(min=1)

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        # One rule for all, because transformers does not know torch-geometric's layers and would leave them unset.
        for name, weight in module.named_parameters(recurse=False):
            if isinstance(module, nn.Embedding):
                init.normal_(weight, std=0.1)
            elif isinstance(module, SilentLinear):
                init.zeros_(weight)
            elif weight.dim() > 1:
                init.xavier_uniform_(weight)
            elif "bias" in name:
                init.zeros_(weight)
            else:
                init.ones_(weight)


def lowered(device: torch.device, dtype: torch.dtype | None) -> AbstractContextManager[Any]:
    return nullcontext() if dtype in (None, torch.float32) else torch.autocast(device.type, dtype)


def _evidence_losses(logits: Tensor, is_evidence: Tensor) -> Tensor:
    """For each story, the cost of pointing elsewhere than at any one of each error's evidence sentences."""
    found = logits.log_softmax(-1).masked_fill(~is_evidence, EXCLUDED).logsumexp(-1)
    return -(found * is_evidence.any(-1)).sum(-1)


class HeldEncoder(nn.Module):
    """The model's own copy of a pretrained Transformer."""

    auto_class: Any = AutoModel

    def __init__(self, config: DetectorConfig, encoder_config: Any = None) -> None:
        super().__init__()
        encoder_config = encoder_config or config.encoder_config
        # On sentences this short, fused attention gains nothing, and on a CPU in bfloat16 it is far slower.
        self.transformer = self.auto_class.from_config(encoder_config, attn_implementation="eager")
        self.compute_dtype: torch.dtype | None = None

    def train(self, mode: bool = True) -> "HeldEncoder":
        """The encoder never uses dropout: one reading of a sentence stands for all its occurrences in the batch."""
        return super().train(False)

    def in_passes(self, input_ids: Tensor, attention_mask: Tensor) -> Iterator[tuple[Any, Tensor]]:
        """Each pass's output and mask. Rows come sorted by length, so that little padding is left once trimmed."""
        lengths = attention_mask.sum(-1)
        bands = lengths.clamp(min=SHORT_SENTENCE).log() // math.log(LENGTH_RATIO)
        counts = bands.unique_consecutive(return_counts=True)[1].tolist()
        for band in torch.arange(len(lengths), device=lengths.device).split(counts):
            for rows in band.split(max(1, TOKENS_PER_PASS // int(lengths[band].max()))):
                longest = int(lengths[rows].max())
                ids, mask = input_ids[rows, :longest], attention_mask[rows, :longest]
                with lowered(ids.device, self.compute_dtype):
                    output = self.transformer(input_ids=ids, attention_mask=mask)
                yield output, mask


class SentenceEncoder(HeldEncoder):
    """It reads each distinct sentence of a batch once."""

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        sentence_index: Tensor,
        own_vectors: Tensor | None = None,
        **_: Any,
    ) -> Tensor:
        """`own_vectors` are this encoder's results for the distinct sentences, where they were computed before."""
        if own_vectors is None:
            passes = self.in_passes(input_ids, attention_mask)
            vectors = [masked_mean(output.last_hidden_state.float(), mask) for output, mask in passes]
            own_vectors = functional.normalize(torch.cat(vectors), dim=-1)
        return own_vectors[sentence_index]


def word_vector_table(config: DetectorConfig) -> nn.Embedding:
    return nn.Embedding(RESERVED_WORDS + len(config.vocabulary or ()), config.word_vector_size)


def masked_mean(vectors: Tensor, mask: Tensor) -> Tensor:
    """The mean over the last axis but one, of the vectors that `mask` keeps."""
    return (vectors * mask.unsqueeze(-1)).sum(-2) / mask.sum(-1, keepdim=True).clamp(min=1)


def other_sentences(mask: Tensor) -> Tensor:
    """(stories, sentences, sentences): true where the second is a real sentence other than the first."""
    return mask.unsqueeze(1) & ~torch.eye(mask.shape[1], dtype=torch.bool, device=mask.device)


def scoring_head(input_size: int, config: DetectorConfig) -> nn.Module:
    """An MLP from a sentence's features to its logit."""
    size = config.hidden_size
    return nn.Sequential(nn.Linear(input_size, size), nn.ReLU(), nn.Linear(size, 1), nn.Flatten(-2))
