import pytest
import torch

from ficclaim_core.models.int8 import to_int8

pytestmark = pytest.mark.skipif(not torch.cpu._is_avx2_supported(), reason="int8 is for x86 CPUs")


def test_each_token_keeps_its_precision_beside_a_far_larger_one():
    torch.manual_seed(0)
    model = torch.nn.Sequential(torch.nn.Linear(96, 128), torch.nn.GELU(), torch.nn.Linear(128, 2))
    inputs = torch.randn(2, 5, 96) * torch.tensor([1000, 1, 1, 0, 1])[:, None]
    with torch.inference_mode():
        exact, rounded = model(inputs), to_int8(model)(inputs)
    assert not torch.equal(exact, rounded)
    assert ((exact - rounded).norm(dim=-1) < 0.05 * exact.norm(dim=-1).mean(dim=0) + 0.01).all()
