"""Linear layers in 8-bit integers, for x86 CPUs. Without bfloat16, those run them two to four times as fast."""

import torch
from torch import Tensor, nn

# A CPU with only AVX2 adds two products in 16 bits, which weights of 8 bits could overflow.
LARGEST_WEIGHT = 63
LARGEST_INPUT = 127
# Heads are tiny, and decide the result.
SMALLEST_LAYER = 64


class Int8Linear(nn.Module):
    """Each output has its own scale and so has each token, since a few tokens of a transformer are far the largest."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weight = layer.weight.detach().float()
        self.scales = weight.abs().amax(dim=1).clamp(min=1e-8) / LARGEST_WEIGHT
        self.packed = torch.ops.onednn.qlinear_prepack((weight / self.scales[:, None]).round().to(torch.int8), None)
        self.offsets = torch.zeros(len(weight), dtype=torch.long)
        self.bias = torch.zeros(len(weight)) if layer.bias is None else layer.bias.detach().float()

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        lowest, highest = rows.amin(dim=1, keepdim=True), rows.amax(dim=1, keepdim=True)
        steps = torch.maximum(highest, -lowest).clamp(min=1e-8) / LARGEST_INPUT
        whole = torch.addcdiv(torch.tensor(LARGEST_INPUT + 1.5), rows, steps).to(torch.uint8)
        weights = (self.packed, self.scales, self.offsets, None)
        sums = torch.ops.onednn.qlinear_pointwise(
            whole, 1.0, LARGEST_INPUT + 1, *weights, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self.bias, sums, steps, out=sums).view(*inputs.shape[:-1], -1)


@torch.no_grad()
def to_int8(model: nn.Module) -> nn.Module:
    """`model`, for inference only. Its large linear layers become `Int8Linear`, and the rest float32."""
    for parent in list(model.modules()):
        for name, layer in parent.named_children():
            if isinstance(layer, nn.Linear) and layer.out_features >= SMALLEST_LAYER:
                setattr(parent, name, Int8Linear(layer))
    return model.float()
