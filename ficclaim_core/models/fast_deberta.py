"""DeBERTa-v3's attention, rewritten for short inputs. The results are the same, and so are the weights' names.

The stock layer scores every token against all 512 relative positions and copies them for each row of the batch.
A pair of sentences uses about 120 of them, so on a CPU that is nearly half of the work, and wasted.
"""

from typing import Any

import torch
from transformers.models.deberta_v2.modeling_deberta_v2 import DisentangledSelfAttention


def speed_up(model: torch.nn.Module) -> None:
    """Switch the DeBERTa-v3 attention layers of `model`, if it has any, to the faster computation."""
    for module in model.modules():
        is_v3 = type(module) is DisentangledSelfAttention and module.relative_attention and module.share_att_key
        if is_v3 and set(module.pos_att_type) == {"c2p", "p2c"}:
            module.__class__ = _NearPositionAttention


class _NearPositionAttention(DisentangledSelfAttention):
    def forward(
        self,
        hidden_states: torch.Tensor,
        attention_mask: torch.Tensor,
        output_attentions: bool = False,
        query_states: torch.Tensor | None = None,
        relative_pos: Any = None,
        rel_embeddings: Any = None,
    ) -> tuple[torch.Tensor, torch.Tensor | None]:
        batch, length, width = hidden_states.shape
        if output_attentions or query_states is not None or relative_pos is None or length < 2:
            return super().forward(
                hidden_states, attention_mask, output_attentions, query_states, relative_pos, rel_embeddings
            )
        heads = self.num_attention_heads

        def by_head(states: torch.Tensor) -> torch.Tensor:
            return states.reshape(-1, heads, width // heads).transpose(0, 1).contiguous()

        def by_sequence(states: torch.Tensor) -> torch.Tensor:
            return states.view(heads, batch, length, -1)

        buckets = relative_pos.reshape(length, length)
        rising = torch.cat([buckets[0].flip(0), buckets[1:, 0]]) + self.pos_ebd_size
        positions = self.pos_dropout(rel_embeddings[rising.clamp(0, 2 * self.pos_ebd_size - 1)])
        scale = (3 * width / heads) ** -0.5
        query, key = by_head(self.query_proj(hidden_states) * scale), by_head(self.key_proj(hidden_states))
        to_position = query @ by_head(self.key_proj(positions.flip(0))).mT
        from_position = key @ by_head(self.query_proj(positions) * scale).mT

        scores = by_sequence(query) @ by_sequence(key).mT
        scores += _diagonals(by_sequence(to_position))
        scores += _diagonals(by_sequence(from_position)).mT
        scores.masked_fill_(~attention_mask.bool().transpose(0, 1), torch.finfo(scores.dtype).min)
        context = self.dropout(scores.softmax(dim=-1)) @ by_sequence(by_head(self.value_proj(hidden_states)))
        return context.permute(1, 2, 0, 3).reshape(batch, length, width), None


def _diagonals(scores: torch.Tensor) -> torch.Tensor:
    """`result[i, j] = scores[i, j - i + length - 1]`, as a view: each row starts one place further left."""
    length, offsets = scores.shape[-2:]
    shifted = scores.flatten(-2)[..., length - 1 : length - 1 + length * (offsets - 1)]
    return shifted.unflatten(-1, (length, offsets - 1))[..., :length]
