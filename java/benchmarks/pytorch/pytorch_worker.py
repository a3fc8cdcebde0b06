"""The benchmark's rows in eager PyTorch. It obeys the commands of Worker.java, and times as Timer.java does."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy
import torch

import arrays
import layers
import models
from arrays import Call

# Each makes a row's call from its name and its operands. The keys are the constants of Group.java.
GROUPS: dict[str, Callable[[str, list[torch.Tensor]], Call]] = {
    "TRAINING": models.training,
    "INFERENCE": models.inference,
    "SMALL": arrays.single,
    "LARGE": arrays.single,
    "PRODUCTS": arrays.product,
    "CUDNN": layers.layer,
}

WARM_UP_WINDOWS = 5


class Method(NamedTuple):
    """How rows are timed and checked. Contestant.java passes the values of Group, Timer and Worker."""

    window_nanos: int
    sample_nanos: int
    checked_calls: int
    checked_elements: int
    sample_step: int


def sample(result: torch.Tensor | float, method: Method) -> list[float]:
    """A result's shape and some of its elements, or the number that it is."""
    if isinstance(result, float):
        return [result]
    flat = result.reshape(-1)
    elements = (flat[k * method.sample_step % len(flat)] for k in range(method.checked_elements))
    return [*map(float, result.shape), *map(float, elements)]


def measure(call: Call, calls_per_sample: int, nanos: int) -> float:
    """The median time of a call over a window."""
    samples: list[float] = []
    end = time.perf_counter_ns() + nanos
    while not samples or time.perf_counter_ns() < end:
        start = time.perf_counter_ns()
        for _ in range(calls_per_sample):
            call()
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
        samples.append((time.perf_counter_ns() - start) / calls_per_sample)
    return median(samples)


def median_nanos(call: Call, method: Method) -> float:
    """The median time of a call, after a warm-up that is short since nothing is compiled."""
    calls_per_sample = 1
    for _ in range(WARM_UP_WINDOWS):
        calls_per_sample = max(1, int(method.sample_nanos / measure(call, calls_per_sample, method.window_nanos)))
    return measure(call, calls_per_sample, 2 * method.window_nanos)


def main() -> None:
    """Takes the group, the device and the fields of a Method, then answers each line with a line of numbers."""
    group, device, method = sys.argv[1], torch.device(sys.argv[2]), Method(*map(int, sys.argv[3:]))
    if device.type == "cuda":
        torch.cuda.set_device(device)
        # FLOAT keeps its full precision, as on nd4j-rust.
        torch.backends.cudnn.allow_tf32 = False
    for line in sys.stdin:
        command, *arguments = line.rstrip("\n").split("\t")
        if command == "prepare":
            name, folder = arguments
            files = sorted(Path(folder).iterdir(), key=lambda file: int(file.stem))
            with device:
                call = GROUPS[group](name, [torch.tensor(numpy.load(file)) for file in files])
            numbers = [number for _ in range(method.checked_calls) for number in sample(call(), method)]
        else:
            numbers = [median_nanos(call, method)]
        print("reply", *numbers, flush=True)


if __name__ == "__main__":
    main()
