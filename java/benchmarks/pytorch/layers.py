"""The rows of CudnnWorkloads.java."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional

from arrays import Call

# The keys are what the rows' names start with.
FUNCTIONS: dict[str, Callable[..., Tensor]] = {
    "convolution 3×3": partial(functional.conv2d, padding=1),
    "max pooling 2×2": partial(functional.max_pool2d, kernel_size=2),
    "batch norm": functional.batch_norm,
    "softmax": partial(torch.softmax, dim=1),
}


def lstm(x: Tensor, input_weights: Tensor, recurrent_weights: Tensor, bias: Tensor) -> Call:
    """A whole sequence, with no gradient recorded."""
    network = torch.nn.LSTM(input_weights.shape[1], recurrent_weights.shape[1]).requires_grad_(False).eval()
    values = (input_weights, recurrent_weights, bias, torch.zeros_like(bias))
    for parameter, value in zip(network.parameters(), values, strict=True):
        parameter.copy_(value)
    return lambda: network(x)[0]


def layer(name: str, operands: list[Tensor]) -> Call:
    """One layer's forward pass."""
    kind = name.split(",")[0]
    return lstm(*operands) if kind == "LSTM" else partial(FUNCTIONS[kind], *operands)
