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


def test_an_adapter_under_rounded_layers_gets_nearly_the_same_gradient():
    torch.manual_seed(0)
    frozen = torch.nn.Sequential(torch.nn.Linear(96, 128), torch.nn.GELU(), torch.nn.Linear(128, 64))
    model = torch.nn.Sequential(torch.nn.Linear(8, 96), frozen.requires_grad_(False))
    inputs = torch.randn(2, 5, 8)

    def gradient():
        return torch.autograd.grad(1e-9 * model(inputs).square().sum(), model[0].weight)[0] * 1e9

    exact = gradient()
    to_int8(model, training=True)
    assert 0 < (gradient() - exact).norm() < 0.05 * exact.norm()
