import copy

import pytest
import torch
from transformers import DebertaV2Config, DebertaV2Model

from ficclaim_core.models.fast_deberta import speed_up


@pytest.mark.parametrize("length", [1, 2, 7, 40])
def test_outputs_and_gradients_equal_the_stock_model(length):
    torch.manual_seed(0)
    config = DebertaV2Config(
        vocab_size=50,
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=16,
        relative_attention=True,
        position_buckets=8,
        max_position_embeddings=32,
        position_biased_input=False,
        pos_att_type=["p2c", "c2p"],
        share_att_key=True,
        initializer_range=0.3,
    )
    stock = DebertaV2Model(config).eval()
    fast = copy.deepcopy(stock)
    speed_up(fast)
    assert type(fast.encoder.layer[0].attention.self) is not type(stock.encoder.layer[0].attention.self)
    tokens, mask = torch.randint(1, 50, (3, length)), torch.ones(3, length, dtype=torch.long)
    mask[1, length // 2 + 1 :] = 0

    outputs = [model(tokens, attention_mask=mask).last_hidden_state for model in (stock, fast)]
    for output in outputs:
        output[..., 0].sum().backward()

    torch.testing.assert_close(*outputs, atol=1e-4, rtol=1e-4)
    gradients = [model.encoder.rel_embeddings.weight.grad for model in (stock, fast)]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)
