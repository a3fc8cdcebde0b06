"""The models of Architecture.java. Each takes its weights from Java, and keeps them in PyTorch's own layouts."""

import itertools
import math
from collections.abc import Callable, Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional

from arrays import Call

TRAINING_BATCHES = 16
LEARNING_RATE = 1e-3
HEADS = 4

Weights = Iterator[Tensor]


def dense(weights: Weights, bias: bool = True) -> nn.Linear:
    """A linear layer from a matrix of inputs by outputs."""
    matrix = next(weights)
    layer = nn.Linear(matrix.shape[0], matrix.shape[1], bias=bias)
    layer.weight.data.copy_(matrix.T)
    if bias:
        layer.bias.data.copy_(next(weights).flatten())
    return layer


def convolution(weights: Weights, padding: int, bias: bool) -> nn.Conv2d:
    """A convolution with unit stride."""
    filters = next(weights)
    layer = nn.Conv2d(filters.shape[1], filters.shape[0], filters.shape[2], padding=padding, bias=bias)
    layer.weight.data.copy_(filters)
    if layer.bias is not None:
        layer.bias.data.copy_(next(weights).flatten())
    return layer


def mlp(weights: Weights) -> nn.Module:
    """Three dense layers."""
    return nn.Sequential(dense(weights), nn.ReLU(), dense(weights), nn.ReLU(), dense(weights))


def lenet(weights: Weights) -> nn.Module:
    """Two pooled convolutions and two dense layers."""
    layers: list[nn.Module] = [nn.Unflatten(1, (1, 28, 28))]
    for _ in range(2):
        layers += [convolution(weights, 0, bias=True), nn.ReLU(), nn.MaxPool2d(2)]
    return nn.Sequential(*layers, nn.Flatten(), dense(weights), nn.ReLU(), dense(weights))


def normalised_convolution(weights: Weights) -> nn.Module:
    """A convolution and a batch norm in its initial state, which is the same in DL4J."""
    layer = convolution(weights, 1, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(layer.out_channels))


class Residual(nn.Module):
    """Two convolutions and a shortcut."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.branch = nn.Sequential(normalised_convolution(weights), nn.ReLU(), normalised_convolution(weights))

    def forward(self, trunk: Tensor) -> Tensor:
        return functional.relu(trunk + self.branch(trunk))


def residual_cnn(weights: Weights) -> nn.Module:
    """A stem, three blocks, a mean over the image and a dense layer."""
    stem = normalised_convolution(weights)
    blocks = [Residual(weights) for _ in range(3)]
    return nn.Sequential(stem, nn.ReLU(), *blocks, nn.AdaptiveAvgPool2d(1), nn.Flatten(), dense(weights))


def in_pytorch_gate_order(gates: Tensor) -> Tensor:
    """DL4J puts the candidate first and the input gate last."""
    candidate, forget, output, entry = gates.t().chunk(4)
    return torch.cat((entry, forget, candidate, output))


class Recurrent(nn.Module):
    """Two LSTM layers, and a dense layer on the last step."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.lstm = nn.LSTM(32, 128, num_layers=2)
        for from_input, from_state, bias, second_bias in self.lstm.all_weights:
            for parameter in (from_input, from_state, bias):
                parameter.data.copy_(in_pytorch_gate_order(next(weights)).reshape(parameter.shape))
            second_bias.requires_grad_(False).zero_()
        self.classifier = dense(weights)

    def forward(self, features: Tensor) -> Tensor:
        return self.classifier(self.lstm(features.permute(2, 0, 1))[0][-1])


class Encoder(nn.Module):
    """A transformer block whose norms follow the shortcuts."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.projections = nn.ModuleList(dense(weights, bias=False) for _ in range(3))
        self.mixer = dense(weights)
        self.expansion = dense(weights)
        self.contraction = dense(weights)
        self.first_norm = nn.LayerNorm(self.mixer.out_features, eps=1e-12)
        self.second_norm = nn.LayerNorm(self.mixer.out_features, eps=1e-12)

    def forward(self, tokens: Tensor) -> Tensor:
        heads = [project(tokens).unflatten(2, (HEADS, -1)).transpose(1, 2) for project in self.projections]
        mixed = functional.scaled_dot_product_attention(*heads, scale=1 / math.sqrt(heads[0].shape[-1]))
        tokens = self.first_norm(tokens + self.mixer(mixed.transpose(1, 2).flatten(2)))
        # SameDiff's GELU is x * sigmoid(1.702 x).
        hidden = functional.silu(1.702 * self.expansion(tokens)) / 1.702
        return self.second_norm(tokens + self.contraction(hidden))


class Transformer(nn.Module):
    """Learnt positions, two blocks, and a dense layer on the mean encoding."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.positions = nn.Parameter(next(weights))
        self.blocks = nn.Sequential(Encoder(weights), Encoder(weights))
        self.classifier = dense(weights)

    def forward(self, features: Tensor) -> Tensor:
        return self.classifier(self.blocks(features + self.positions).mean(1))


ARCHITECTURES: dict[str, Callable[[Weights], nn.Module]] = {
    "MLP": mlp,
    "LeNet": lenet,
    "Residual CNN": residual_cnn,
    "LSTM": Recurrent,
    "Transformer": Transformer,
}


def build(row: str, weights: list[Tensor]) -> nn.Module:
    """The model of a row such as `LeNet, batch 64`."""
    return ARCHITECTURES[row.partition(",")[0]](iter(weights))


def training(row: str, operands: list[Tensor]) -> Call:
    """One step of fused Adam. The operands are each batch's features and labels, then the weights."""
    data = operands[: 2 * TRAINING_BATCHES]
    batches = itertools.cycle(zip(data[::2], [labels.argmax(1) for labels in data[1::2]], strict=True))
    model = build(row, operands[len(data) :])
    learnt = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimiser = torch.optim.Adam(learnt, LEARNING_RATE, fused=True)

    def step() -> float:
        features, labels = next(batches)
        optimiser.zero_grad()
        loss = functional.cross_entropy(model(features), labels)
        loss.backward()
        optimiser.step()
        return float(loss.item())

    return step


def inference(row: str, operands: list[Tensor]) -> Call:
    """The class probabilities. The operands are the features, then the weights."""
    model = build(row, operands[1:]).eval()

    def infer() -> Tensor:
        with torch.inference_mode():
            return functional.softmax(model(operands[0]), 1)

    return infer
