"""FicVer: sentence embeddings through a Transformer, joined with the story's knowledge graph, then an MLP."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from .configuration_ficver import FicVerConfig
from .modeling_detector import EXCLUDED, Detector, SentenceEncoder, other_sentences, scoring_head
from .modeling_graph import GraphEncoder

# Positions stay a small part of the input, since an error is as likely in one place as in another.
POSITION_SCALE = 0.2
# The pointer starts as a search by similarity, which a small dataset could not teach it.
SIMILARITY_SCALE = 10.0


class FicVerModel(Detector):
    config_class = FicVerConfig

    def __init__(self, config: FicVerConfig) -> None:
        super().__init__(config)
        size = config.hidden_size
        self.sentence_encoder = None if config.encoder_config is None else SentenceEncoder(config)
        self.projection = nn.Sequential(nn.Linear(config.embedding_size, size), nn.LayerNorm(size))
        self.graph_encoder = None if config.gnn == "none" else GraphEncoder(config)
        reads_own_nodes = config.gnn != "none" and config.readout == "sentence"
        self.graph_projection = nn.Linear(config.gnn_size, size) if reads_own_nodes else None
        self.layers = nn.ModuleList(_attention_layer(config) for _ in range(config.num_hidden_layers))
        self.entity_layer = _attention_layer(config) if config.entity_attention else None
        self.norm = nn.LayerNorm(size)
        self.evidence_head = EvidenceHead(config) if config.evidence_head else None
        graph_size = 0 if config.gnn == "none" else config.gnn_size
        self.head = scoring_head(size + graph_size + size * config.evidence_head, config)
        self.post_init()

    def score(self, sentence_mask: Tensor, **inputs: Any) -> tuple[Tensor, Tensor | None]:
        if self.sentence_encoder is None:
            embeddings = inputs["sentence_embeddings"]
        else:
            embeddings = self.sentence_encoder(inputs["input_ids"], inputs["attention_mask"], inputs["sentence_index"])
        states = self.projection(embeddings)
        features = [] if self.graph_encoder is None else [self.graph_encoder(sentence_mask, **inputs)]
        if self.graph_projection is not None:
            states = states + self.graph_projection(features[0])
        if self.config.positions:
            states = states + POSITION_SCALE * _sinusoids(states)
        for layer in self.layers:
            states = layer(states, src_key_padding_mask=~sentence_mask)
        if self.entity_layer is not None:
            itself = torch.eye(states.shape[1], dtype=torch.bool, device=states.device)
            barred = ~((inputs["shared_entities"] > 0) | itself)
            states = self.entity_layer(states, src_mask=barred.repeat_interleave(self.config.num_attention_heads, 0))
        states = self.norm(states)
        evidence_logits = None
        if self.evidence_head is not None:
            evidence_logits, clash = self.evidence_head(states, embeddings, inputs["shared_entities"], sentence_mask)
            features.append(clash)
        return self.head(torch.cat([states, *features], dim=-1)), evidence_logits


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
    return nn.TransformerEncoderLayer(
        config.hidden_size,
        config.num_attention_heads,
        config.intermediate_size,
        config.dropout,
        batch_first=True,
        norm_first=True,
    )


def _sinusoids(states: Tensor) -> Tensor:
    length, size = states.shape[1:]
    rates = 10_000 ** (-torch.arange(0, size, 2, device=states.device) / size)
    angles = torch.arange(length, device=states.device).unsqueeze(1) * rates
    return torch.cat([angles.sin(), angles.cos()], dim=-1)[:, :size].to(states.dtype)
