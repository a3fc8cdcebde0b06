"""The rows of ArrayWorkloads.java and AlgebraWorkloads.java."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

Call = Callable[[], Tensor | float]

SINGLE_CALLS: dict[str, Callable[..., Tensor | float]] = {
    "create": torch.zeros_like,
    "view of a row": lambda x: x[3],
    "view of a block": lambda x: x[2:6, 1:7],
    "reshape": lambda x: x.reshape(6, 24),
    "dup": torch.clone,
    "getDouble": lambda x: x[3, 4].item(),
    "add": torch.add,
    "addi": Tensor.add_,
    "addi, C and F order": lambda x, y: x.add_(y.T),
    "addRowVector": torch.add,
    "addiRowVector": Tensor.add_,
    "addiColumnVector": lambda x, vector: x.add_(vector[:, None]),
    "mul by a scalar": lambda x: x * 1.5,
    "exp": torch.exp,
    "log": torch.log,
    "tanh": torch.tanh,
    "sigmoid": torch.sigmoid,
    "softmax": lambda x: x.softmax(1),
    "sumNumber": lambda x: x.sum().item(),
    "sum over axis 0": lambda x: x.sum(0),
    "sum over axis 1": lambda x: x.sum(1),
    "max over axis 0": lambda x: x.amax(0),
    "std over axis 1": lambda x: x.std(1),
    "argMax over axis 1": lambda x: x.argmax(1),
    "cast to half": Tensor.half,
    "cast to double": Tensor.double,
    "transposed copy": lambda x: x.T.contiguous(),
    "concat": lambda x, y: torch.cat((x, y)),
    "mmul": torch.mm,
    "gather of rows": lambda table, rows: table.index_select(0, rows),
    "sort of 1M": lambda x: x.sort().values,
}


def single(name: str, operands: list[Tensor]) -> Call:
    """One call on small or large arrays."""
    return partial(SINGLE_CALLS[name], *operands)


def product(_name: str, operands: list[Tensor]) -> Call:
    """A product of matrices, or of batches of them."""
    return partial(torch.matmul, *operands)
