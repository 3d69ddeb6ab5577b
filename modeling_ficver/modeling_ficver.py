"""FicVer: sentence embeddings through a Transformer, joined with the story's knowledge graph, then an MLP."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from .configuration_ficver import FicVerConfig
from .modeling_detector import EXCLUDED, Detector, SentenceEncoder, SilentLinear, other_sentences, scoring_head
from .modeling_graph import GraphEncoder
from .modeling_layers import AttentionLayer
from .modeling_reader import PairRanker, PairReader

# Positions stay a small part of the input, since an error is as likely in one place as in another.
POSITION_SCALE = 0.2
# The n-grams must count for as much as the embedding within an epoch, without being learned by heart.
NGRAM_GAIN, NGRAM_DROPOUT = 8.0, 0.3
# The pointer starts as a search by similarity, which a small dataset could not teach it.
SIMILARITY_SCALE = 10.0
# The rivals' weights must grow to about 1 within a few hundred updates.
RIVAL_GAIN = 10.0
# Below this logit, one rival is as harmless as another.
WEAKEST_RIVAL = -8.0


class FicVerModel(Detector):
    config_class = FicVerConfig

    def __init__(self, config: FicVerConfig) -> None:
        super().__init__(config)
        size = config.hidden_size
        encodes = config.encoder_config is not None and not config.reader_pairs
        self.sentence_encoder = SentenceEncoder(config) if encodes else None
        input_size = config.own_encoder_size if encodes else config.embedding_size
        self.projection = nn.Sequential(nn.Linear(input_size, size), nn.LayerNorm(size))
        self.ngram_encoder = NgramEncoder(config) if config.ngram_buckets else None
        self.graph_encoder = None if config.gnn == "none" else GraphEncoder(config)
        reads_own_nodes = config.gnn != "none" and config.readout == "sentence"
        self.graph_projection = nn.Linear(config.gnn_size, size) if reads_own_nodes else None
        self.layers = nn.ModuleList(_attention_layer(config) for _ in range(config.num_hidden_layers))
        self.entity_layer = _attention_layer(config) if config.entity_attention else None
        self.norm = nn.LayerNorm(size)
        self.evidence_head = EvidenceHead(config) if config.evidence_head else None
        graph_size = 0 if config.gnn == "none" else config.gnn_size
        self.head = scoring_head(size + graph_size + size * config.evidence_head, config)
        self.ranker = PairRanker(config) if config.reader_pairs else None
        self.reader = PairReader(config) if config.reader_pairs else None
        self.rereader = PairReader(config, again=True) if config.reader_pairs and config.rereader_config else None
        self.rivalry = TopScoreShift(config.rivals) if config.rivals else None
        self.post_init()

    def score(self, sentence_mask: Tensor, **inputs: Any) -> tuple[Tensor, Tensor | None]:
        embeddings = inputs["sentence_embeddings"] if self.sentence_encoder is None else self.sentence_encoder(**inputs)
        thinned = functional.dropout(embeddings, self.config.embedding_dropout, self.training)
        with self.mixed_precision():
            states = self.projection(thinned).float()
        if self.ngram_encoder is not None:
            states = states + self.ngram_encoder(**inputs)
        features = [] if self.graph_encoder is None else [self.graph_encoder(sentence_mask, **inputs)]
        if self.graph_projection is not None:
            states = states + self.graph_projection(features[0])
        if self.config.positions:
            states = states + POSITION_SCALE * _sinusoids(states)
        with self.mixed_precision():
            for layer in self.layers:
                states = layer(states, sentence_mask.unsqueeze(1))
            if self.entity_layer is not None:
                itself = torch.eye(states.shape[1], dtype=torch.bool, device=states.device)
                states = self.entity_layer(states, (inputs["shared_entities"] > 0) | itself)
        states = self.norm(states)
        evidence_logits = None
        if self.evidence_head is not None:
            evidence_logits, clash = self.evidence_head(states, embeddings, inputs["shared_entities"], sentence_mask)
            features.append(clash)
        logits = self.head(torch.cat([states, *features], dim=-1))
        if self.ranker is not None and self.reader is not None:
            evidence_logits = logits.unsqueeze(-1) + self.ranker(
                states, sentence_mask, self.reader.transformer.get_input_embeddings(), **inputs
            )
            for reader in filter(None, (self.reader, self.rereader)):
                evidence_logits = reader(evidence_logits, sentence_mask, **inputs)
            logits = evidence_logits.logsumexp(-1)
        return logits if self.rivalry is None else self.rivalry(logits, sentence_mask), evidence_logits


class NgramEncoder(nn.Module):
    """A vector for each sentence from its hashed n-grams, as in fastText."""

    def __init__(self, config: FicVerConfig) -> None:
        super().__init__()
        self.vectors = nn.EmbeddingBag(config.ngram_buckets, config.ngram_size, mode="sum")
        self.dropout = nn.Dropout(NGRAM_DROPOUT)
        self.projection = nn.Linear(config.ngram_size, config.hidden_size)

    def forward(self, ngram_ids: Tensor, ngram_counts: Tensor, **_: Any) -> Tensor:
        """`ngram_counts` is (stories, sentences), and `ngram_ids` holds those sentences' ids end to end."""
        counts = ngram_counts.flatten()
        weights = self.dropout(NGRAM_GAIN * counts.float().rsqrt().repeat_interleave(counts))
        bags = self.vectors(ngram_ids, counts.cumsum(0) - counts, per_sample_weights=weights.to(self.vectors.weight))
        return self.projection(bags).unflatten(0, ngram_counts.shape)


class TopScoreShift(nn.Module):
    """Lets sentences compete: a sentence's logit moves with the highest logits among the rest of its story."""

    def __init__(self, rivals: int) -> None:
        super().__init__()
        self.shift = SilentLinear(rivals, 1)

    def forward(self, logits: Tensor, mask: Tensor) -> Tensor:
        count = self.shift.in_features
        others = torch.where(other_sentences(mask), logits.unsqueeze(1), WEAKEST_RIVAL).clamp(min=WEAKEST_RIVAL)
        rivals = functional.pad(others, (0, count), value=WEAKEST_RIVAL).topk(count).values
        return logits + RIVAL_GAIN * self.shift(rivals).squeeze(-1)


class EvidenceHead(nn.Module):
    """Points from each sentence at the one that it may contradict, and compares the two."""

    def __init__(self, config: FicVerConfig) -> None:
        super().__init__()
        size = config.hidden_size
        self.query = nn.Linear(size, size)
        self.key = nn.Linear(size, size)
        self.cue_weights = nn.Parameter(torch.ones(3))
        self.comparison = nn.Sequential(nn.Linear(2 * size + 3, size), nn.ReLU())

    def forward(self, states: Tensor, embeddings: Tensor, shared: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        unit = functional.normalize(embeddings, dim=-1)
        similarity = unit @ unit.mT
        comes_earlier = torch.ones_like(similarity).tril(-1)
        cues = torch.stack([SIMILARITY_SCALE * similarity, shared, comes_earlier], dim=-1)
        logits = self.query(states) @ self.key(states).mT / states.shape[-1] + cues @ self.cue_weights
        others = other_sentences(mask)
        logits = logits.masked_fill(~others, EXCLUDED)
        attention = logits.softmax(-1) * others
        evidence = attention @ states
        strength = (attention.unsqueeze(-1) * cues).sum(-2)
        return logits, self.comparison(torch.cat([states * evidence, (states - evidence).abs(), strength], dim=-1))


def _attention_layer(config: FicVerConfig) -> nn.Module:
    return AttentionLayer(config.hidden_size, config.num_attention_heads, config.intermediate_size, config.dropout)


def _sinusoids(states: Tensor) -> Tensor:
    length, size = states.shape[1:]
    rates = 10_000 ** (-torch.arange(0, size, 2, device=states.device) / size)
    angles = torch.arange(length, device=states.device).unsqueeze(1) * rates
    return torch.cat([angles.sin(), angles.cos()], dim=-1)[:, :size].to(states.dtype)
