"""The two fact-checking baselines. Each takes a sentence as the claim, and its story as the evidence."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from .configuration_ficver import BaselineConfig
from .modeling_detector import EXCLUDED, PADDING_WORD, masked_mean, other_sentences, scoring_head, word_vector_table

ATTENTION_SIZE = 16
WORD_WINDOW = 2
DISCARDED_SHARE = 0.3


class ClaimScorer(nn.Module):
    """Scores one story at a time, since every claim attends to every word of it."""

    def __init__(self, config: BaselineConfig) -> None:
        super().__init__()
        self.word_vectors = word_vector_table(config)
        self.dropout = nn.Dropout(config.dropout)

    def score_story(self, word_ids: Tensor) -> Tensor:
        raise NotImplementedError

    def forward(self, sentence_mask: Tensor, word_ids: Tensor, sentence_index: Tensor, **_: Any) -> Tensor:
        logits = []
        for index, mask in zip(sentence_index, sentence_mask, strict=True):
            story = word_ids[index[mask]]
            story = story[:, : int((story != PADDING_WORD).sum(-1).max())]
            logits.append(functional.pad(self.score_story(story), (0, len(mask) - len(story))))
        return torch.stack(logits)


class DeClarE(ClaimScorer):
    """Popat et al. (2018): a BiLSTM reads the story, and the claim's mean word vector decides what counts.

    A story has no sources, so the claim's vector stands where DeClarE has the embeddings of its sources.
    """

    def __init__(self, config: BaselineConfig) -> None:
        super().__init__(config)
        size = config.word_vector_size
        self.lstm = nn.LSTM(size, config.hidden_size, batch_first=True, bidirectional=True)
        self.word_weight = nn.Linear(size, 1)
        self.claim_weight = nn.Linear(size, 1, bias=False)
        self.dense = nn.Sequential(nn.Linear(2 * config.hidden_size + size, config.hidden_size), nn.ReLU())
        self.head = scoring_head(config.hidden_size, config)

    def score_story(self, word_ids: Tensor) -> Tensor:
        real = word_ids != PADDING_WORD
        vectors = self.word_vectors(word_ids)
        claims, article = masked_mean(vectors, real), vectors[real]
        states = self.lstm(article.unsqueeze(0))[0][0]
        attention = (self.claim_weight(claims) + self.word_weight(article).T).tanh().softmax(-1)
        return self.head(self.dropout(self.dense(torch.cat([attention @ states, claims], dim=-1))))


class GatedGraphLayer(nn.Module):
    """A gated graph network's step: a GRU updates each node with what its neighbours send."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.message = nn.Linear(size, size, bias=False)
        self.update = nn.GRUCell(size, size)

    def forward(self, nodes: Tensor, adjacency: Tensor) -> Tensor:
        scale = adjacency.sum(-1).clamp(min=1).rsqrt()
        messages = (scale.unsqueeze(-1) * adjacency * scale.unsqueeze(-2)) @ self.message(nodes)
        return self.update(messages.flatten(0, 1), nodes.flatten(0, 1)).view_as(nodes)


class ClaimAttention(nn.Module):
    """Additive attention over the last axis but one of `items`, separately for each claim."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.item = nn.Linear(size, ATTENTION_SIZE)
        self.claim = nn.Linear(size, ATTENTION_SIZE, bias=False)
        self.weight = nn.Linear(ATTENTION_SIZE, 1, bias=False)

    def forward(self, claims: Tensor, items: Tensor, mask: Tensor) -> Tensor:
        scores = self.weight((self.item(items) + self.claim(claims)).tanh()).squeeze(-1)
        return scores.masked_fill(~mask, EXCLUDED).softmax(-1) * mask


class GraphEvidence(ClaimScorer):
    """GET (Xu et al., 2022): word graphs, a gated GNN, redundant nodes pruned, then word and document attention.

    The story's other sentences are the claim's evidence documents.
    """

    def __init__(self, config: BaselineConfig) -> None:
        super().__init__(config)
        size = config.hidden_size
        self.projection = nn.Linear(config.word_vector_size, size)
        self.claim_layer, self.evidence_layer, self.refined_layer = (GatedGraphLayer(size) for _ in range(3))
        self.relevance_projection = nn.Linear(size, 1)
        self.relevance_layer = GatedGraphLayer(1)
        self.word_attention, self.document_attention = ClaimAttention(size), ClaimAttention(size)
        self.head = scoring_head(2 * size, config)

    def score_story(self, word_ids: Tensor) -> Tensor:
        is_node, adjacency = word_graphs(word_ids)
        words = self.projection(self.word_vectors(word_ids))
        claims = masked_mean(self.claim_layer(words, adjacency), is_node)
        nodes = self.evidence_layer(words, adjacency)
        relevance = self.relevance_layer(self.relevance_projection(nodes), adjacency)
        kept = _most_relevant(relevance.squeeze(-1), is_node)
        # The gate lets the loss reach the scores that decide what is pruned.
        nodes = self.refined_layer(nodes * relevance.sigmoid(), adjacency * kept.unsqueeze(-1) * kept.unsqueeze(-2))
        # Recomputed in the backward pass: keeping claims x sentences x words for a whole batch exhausts memory.
        evidence = checkpoint(self._read_evidence, claims, nodes, kept, use_reentrant=False)
        return self.head(self.dropout(torch.cat([claims, evidence], dim=-1)))

    def _read_evidence(self, claims: Tensor, nodes: Tensor, kept: Tensor) -> Tensor:
        documents = torch.einsum("cdw,dwh->cdh", self.word_attention(claims[:, None, None], nodes, kept), nodes)
        others = other_sentences(kept.any(-1).unsqueeze(0))[0]
        return torch.einsum("cd,cdh->ch", self.document_attention(claims[:, None], documents, others), documents)


def word_graphs(word_ids: Tensor) -> tuple[Tensor, Tensor]:
    """Each sentence's graph: a word's first occurrence is its node, joined to the words near any occurrence."""
    real = word_ids != PADDING_WORD
    same = (word_ids.unsqueeze(-1) == word_ids.unsqueeze(-2)) & real.unsqueeze(-1)
    is_node = real & ~same.tril(-1).any(-1)
    occurrences = (same & is_node.unsqueeze(-1)).float()
    places = torch.arange(word_ids.shape[1], device=word_ids.device)
    near = ((places.unsqueeze(1) - places).abs() <= WORD_WINDOW).float()
    return is_node, (occurrences @ near @ occurrences.mT).clamp(max=1)


def _most_relevant(scores: Tensor, is_node: Tensor) -> Tensor:
    ranks = scores.masked_fill(~is_node, EXCLUDED).argsort(dim=-1, descending=True, stable=True).argsort(-1)
    return ranks < ((1 - DISCARDED_SHARE) * is_node.sum(-1, keepdim=True)).ceil()
