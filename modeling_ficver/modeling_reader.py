"""What a saved `reader` scores with: it ranks a story's pairs of sentences, and a cross-encoder reads the best."""

import math
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModelForSequenceClassification

from .configuration_ficver import FicVerConfig
from .modeling_detector import EXCLUDED, HeldEncoder, SilentLinear, other_sentences

CUES = 10
TOPICS = 64
# Unit vectors have tiny components, and the states large ones. These bring both to one scale.
WORD_GAIN, STATE_GAIN = 8.0, 0.5
# Token vectors share a direction, which is estimated from the first of the vocabulary and taken out.
COMMON_TOKENS = 5000
UNRELATED_BELOW = 0.3
CUE_SIZE = 32
CUE_GAIN = 4.0
# Few sentences are errors, and fewer pairs.
PRIOR_LOG_ODDS = -7.0


class PairRanker(nn.Module):
    """The log-odds that a sentence contradicts another, before anything has read the two together."""

    def __init__(self, config: FicVerConfig) -> None:
        super().__init__()
        self.topics = nn.Linear(config.own_encoder_size, TOPICS)
        self.match = nn.Linear(config.hidden_size + TOPICS, TOPICS)
        self.roles = SilentLinear(TOPICS, 2)
        self.direct = SilentLinear(CUES + 1, 1, bias=False)
        self.mixed = nn.Sequential(nn.Linear(CUES + 1, CUE_SIZE), nn.ReLU(), SilentLinear(CUE_SIZE, 1, bias=False))

    def forward(
        self,
        states: Tensor,
        mask: Tensor,
        token_vectors: nn.Module,
        input_ids: Tensor,
        attention_mask: Tensor,
        sentence_index: Tensor,
        **inputs: Any,
    ) -> Tensor:
        tokens, columns = input_ids.unique(return_inverse=True)
        vectors = token_vectors(tokens).detach()
        vectors = functional.normalize(vectors - token_vectors.weight[:COMMON_TOKENS].detach().mean(0), dim=-1)
        # A topic, such as colours or kin, is as strong in a sentence as in the word that has most of it.
        topics = self.topics(vectors * WORD_GAIN).relu()[columns] * attention_mask.unsqueeze(-1)
        topics = topics.amax(1)[sentence_index]
        holds = states.new_zeros(len(input_ids), len(tokens)).scatter_add(1, columns, attention_mask.to(states.dtype))
        holds = holds.clamp(max=1)[sentence_index] * mask.unsqueeze(-1)
        summary = self.match(torch.cat([states * STATE_GAIN, topics], dim=-1))
        cues = _cues(holds, vectors, **inputs)
        cues = torch.cat([cues, (summary @ summary.mT / TOPICS).unsqueeze(-1)], dim=-1)
        as_error, as_evidence = self.roles(topics).unbind(-1)
        logits = (self.direct(cues) + self.mixed(cues)).squeeze(-1) * CUE_GAIN
        logits = logits + as_error.unsqueeze(2) + as_evidence.unsqueeze(1) + PRIOR_LOG_ODDS
        return logits.masked_fill(~(other_sentences(mask) & mask.unsqueeze(-1)), EXCLUDED)


def _cues(holds: Tensor, vectors: Tensor, sentence_embeddings: Tensor, shared_entities: Tensor, **_: Any) -> Tensor:
    """(stories, sentences, sentences, CUES): cheap signs that two sentences speak of one fact.

    `holds` is (stories, sentences, tokens): which of the batch's tokens, whose `vectors` are given, a sentence has.
    """
    rarity = 1 / (holds.sum(1, keepdim=True) - 1).clamp(min=1)
    rare = holds * rarity
    related = (vectors @ vectors.T - UNRELATED_BELOW).relu().fill_diagonal_(0)
    places = torch.arange(holds.shape[1], device=holds.device).float()
    distance = places.unsqueeze(1) - places
    lengths = (holds.sum(-1).clamp(min=1) / 25).log()
    cues = (
        4 * sentence_embeddings @ sentence_embeddings.mT - 1,
        shared_entities.log1p(),
        (rare @ holds.mT).log1p(),
        (rare @ rare.mT).log1p(),
        (4 * rare @ related @ rare.mT).log1p(),
        -4.0 * (distance < 0),
        2 / distance.abs().clamp(min=1),
        places.log1p() / 2 - 1.5,
        lengths.unsqueeze(1),
        lengths.unsqueeze(2),
    )
    return torch.stack(torch.broadcast_tensors(*cues), dim=-1)


class PairReader(HeldEncoder):
    """How much likelier a contradiction becomes once a cross-encoder has read the pair."""

    auto_class = AutoModelForSequenceClassification

    def __init__(self, config: FicVerConfig, again: bool = False) -> None:
        super().__init__(config, config.rereader_config if again else None)
        self.pairs_per_sentence = config.reader_pairs * (config.reread_share if again else 1)
        names = {name.lower(): number for number, name in self.transformer.config.id2label.items()}
        self.contradiction = int(names.get("contradiction", 0))

    def forward(self, priors: Tensor, mask: Tensor, **inputs: Any) -> Tensor:
        """`priors` with each story's likeliest pairs read. The others keep their odds."""
        budgets = [math.ceil(count * self.pairs_per_sentence) for count in mask.sum(-1).tolist()]
        chosen = torch.stack([_highest(story, budget) for story, budget in zip(priors, budgets, strict=True)])
        return priors.index_put(chosen.nonzero(as_tuple=True), self._read(chosen, **inputs), accumulate=True)

    def _read(
        self, chosen: Tensor, input_ids: Tensor, attention_mask: Tensor, sentence_index: Tensor, **_: Any
    ) -> Tensor:
        """A logit for each chosen pair. A pair that several versions of a story share is read once."""
        story, sentence, evidence = chosen.nonzero(as_tuple=True)
        if not len(story):
            return torch.zeros(0, device=chosen.device)
        pairs = torch.stack([sentence_index[story, evidence], sentence_index[story, sentence]], dim=1)
        distinct, places = pairs.unique(dim=0, return_inverse=True)
        sentences = [ids[:length] for ids, length in zip(input_ids, attention_mask.sum(-1).tolist(), strict=True)]
        # The second sentence loses its opening token: [CLS] evidence [SEP] sentence [SEP].
        joined = [torch.cat([sentences[first], sentences[second][1:]]) for first, second in distinct.tolist()]
        lengths, order = torch.tensor([len(ids) for ids in joined], device=chosen.device).sort()
        ids = nn.utils.rnn.pad_sequence([joined[place] for place in order.tolist()], batch_first=True)
        real = (torch.arange(ids.shape[1], device=ids.device) < lengths.unsqueeze(1)).long()
        logits = torch.cat([output.logits.float() for output, _ in self.in_passes(ids, real)])
        others = logits.index_fill(1, torch.tensor([self.contradiction], device=ids.device), EXCLUDED)
        return (logits[:, self.contradiction] - others.logsumexp(-1))[order.argsort()][places]


def _highest(scores: Tensor, count: int) -> Tensor:
    """True at the `count` highest of `scores`, but never at an excluded one."""
    flat = scores.flatten()
    chosen = torch.zeros_like(flat, dtype=torch.bool).index_fill(0, flat.topk(min(count, len(flat))).indices, True)
    return chosen.view_as(scores) & (scores > EXCLUDED / 2)
