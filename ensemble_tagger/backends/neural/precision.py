"""Running a transformer's matrix products on shorter numbers, where the processor is quicker at them."""

from typing import Any

import numpy as np
import torch

from ensemble_tagger.engine.lanes import LANES
from ensemble_tagger.engine.quantise import ZERO, rotated_bytes

_LARGEST_INPUT = 127
_LARGEST_WEIGHT = 63  # AVX2 adds two products in 16 bits, which larger weights could overflow


class ByteLinear(torch.nn.Module):
    """A linear layer on bytes. Each input row has its own scale, so that no word coarsens another."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        rounded, scales = rotated_bytes(layer.weight.detach().contiguous().numpy(), _LARGEST_WEIGHT)
        signed = torch.from_numpy((rounded - np.uint8(ZERO)).view(np.int8))
        self._packed = torch.ops.onednn.qlinear_prepack(signed, None)
        self._scales = torch.from_numpy(scales.ravel())
        self._zeros = torch.zeros(layer.out_features, dtype=torch.long)
        self._bias = torch.zeros(layer.out_features) if layer.bias is None else layer.bias.detach().clone()

    def forward(self, inputs: torch.Tensor) -> Any:
        rounded, scales = rotated_bytes(inputs.flatten(0, -2).contiguous().numpy(), _LARGEST_INPUT)
        sums = torch.ops.onednn.qlinear_pointwise(
            torch.from_numpy(rounded), 1.0, ZERO, self._packed, self._scales, self._zeros,
            None, 1.0, 0, torch.float32, "none", [], "",
        )  # fmt: skip
        torch.addcmul(self._bias, sums, torch.from_numpy(scales), out=sums)
        return sums.unflatten(0, inputs.shape[:-1])


class ShortFloatLinear(torch.nn.Module):
    """A linear layer in bfloat16, whose result rejoins the rest of the model as float32."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self._layer = layer.to(torch.bfloat16)

    def forward(self, inputs: torch.Tensor) -> Any:
        return self._layer(inputs.to(torch.bfloat16)).float()


def quickest_precision() -> str:
    if torch.cuda.is_available() or not torch.backends.mkldnn.is_available():  # type: ignore[no-untyped-call]
        return "float32"
    if torch.cpu._is_avx512_bf16_supported():
        return "bfloat16"
    return "int8" if torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512") else "float32"


def shorten(model: torch.nn.Module, precision: str) -> None:
    """Replace the model's linear layers, which do nearly all its work."""
    replacement = {"int8": ByteLinear, "bfloat16": ShortFloatLinear}.get(precision)
    for name, layer in list(model.named_modules()):
        if replacement and type(layer) is torch.nn.Linear and layer.in_features % LANES == 0:
            model.set_submodule(name, replacement(layer))
