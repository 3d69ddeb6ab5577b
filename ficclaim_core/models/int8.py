"""Linear layers in 8-bit integers, for x86 CPUs. Without bfloat16, those run them two to four times as fast."""

from typing import Any

import torch
from torch import Tensor, nn

# A CPU with only AVX2 adds two products in 16 bits, which weights of 8 bits could overflow.
LARGEST_WEIGHT = 63
LARGEST_INPUT = 127
# Heads are tiny, and decide the result.
SMALLEST_LAYER = 64
SMALLEST_VOCABULARY = 100_000


class _RoundedMatrix:
    """Each output has its own scale and so has each token, since a few tokens of a transformer are far the largest."""

    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        weight = weight.detach().float().contiguous()
        self.scales = weight.abs().amax(dim=1).clamp(min=1e-8) / LARGEST_WEIGHT
        self.packed = torch.ops.onednn.qlinear_prepack((weight / self.scales[:, None]).round().to(torch.int8), None)
        self.offsets = torch.zeros(len(weight), dtype=torch.long)
        self.bias = torch.zeros(len(weight)) if bias is None else bias.detach().float()

    def __call__(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        lowest, highest = rows.amin(dim=1, keepdim=True), rows.amax(dim=1, keepdim=True)
        steps = torch.maximum(highest, -lowest).clamp(min=1e-20) / LARGEST_INPUT
        whole = torch.addcdiv(torch.tensor(LARGEST_INPUT + 1.5), rows, steps).to(torch.uint8)
        weights = (self.packed, self.scales, self.offsets, None)
        sums = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, LARGEST_INPUT + 1, *weights, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self.bias, sums, steps, out=sums).view(*inputs.shape[:-1], -1)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, matrix: _RoundedMatrix, transposed: _RoundedMatrix) -> Tensor:
        context.transposed = transposed
        return matrix(inputs)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return context.transposed(gradient), None, None


class Int8Linear(nn.Module):
    """A layer that no longer learns. With `training`, gradients pass through it, in 8 bits too."""

    def __init__(self, layer: nn.Linear, training: bool = False) -> None:
        super().__init__()
        self.matrix = _RoundedMatrix(layer.weight, layer.bias)
        self.transposed = _RoundedMatrix(layer.weight.T) if training else None

    def forward(self, inputs: Tensor) -> Tensor:
        return _Product.apply(inputs, self.matrix, self.transposed) if self.transposed else self.matrix(inputs)


@torch.no_grad()
def to_int8(model: nn.Module, training: bool = False) -> nn.Module:
    """`model` with its large linear layers as `Int8Linear`, and the rest computing in float32.

    With `training`, only the frozen layers change, so that an adapter over them can learn.
    """
    # Holding no layer here lets each be freed as it is replaced.
    for parent in [module for module in model.modules() if not isinstance(module, nn.Linear)]:
        for name, layer in parent.named_children():
            is_large = isinstance(layer, nn.Linear) and layer.out_features >= SMALLEST_LAYER
            if is_large and not (training and layer.weight.requires_grad):
                setattr(parent, name, Int8Linear(layer, training))
    for module in model.modules():
        # A table of words is the largest weight left, and only the rows that are looked up need widening.
        if isinstance(module, nn.Embedding) and module.num_embeddings >= SMALLEST_VOCABULARY:
            module.register_forward_hook(lambda _module, _ids, rows: rows.float())
            # The copy lets go of the checkpoint's one mapping, which holds the replaced layers too.
            module.weight.data = module.weight.data.clone()
        else:
            for weight in module.parameters(recurse=False):
                weight.data = weight.data.float()
    return model
