#!/usr/bin/env python3
"""Writes the Keras models that KerasImportTest reads, with inputs and Keras's outputs before and after training.

It needs Keras 2, whose HDF5 files are the ones that DL4J imports: pip install 'tensorflow-cpu==2.12.*'
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tensorflow import keras
from tensorflow.keras import layers, optimizers

FOLDER = Path(__file__).parents[1] / "src/test/resources/dev/nd4jrust/tests/keras"
BATCH_SIZE = 3
CLASSES = 4
STEPS = 3
VOCABULARY = 20


def dense() -> keras.Model:
    return keras.Sequential(
        [
            layers.Dense(16, activation="relu", input_shape=(12,)),
            layers.Dense(8, activation="tanh"),
            layers.Dense(CLASSES, activation="softmax"),
        ]
    )


def convolutional() -> keras.Model:
    """Channels-last, with no two axes of one size, so that a mix-up of axes shows."""
    return keras.Sequential(
        [
            layers.Conv2D(6, 3, padding="same", input_shape=(14, 10, 3)),
            # Only the unfused kernel averages the biased variance, as DL4J does.
            layers.BatchNormalization(fused=False),
            layers.Activation("relu"),
            layers.MaxPooling2D(),
            layers.Conv2D(8, (2, 3), activation="tanh"),
            layers.AveragePooling2D(strides=1),
            layers.Flatten(),
            layers.Dense(CLASSES, activation="softmax"),
        ]
    )


def recurrent() -> keras.Model:
    return keras.Sequential(
        [
            layers.Embedding(VOCABULARY, 6, input_length=7),
            layers.LSTM(8, return_sequences=True),
            layers.LSTM(5),
            layers.Dense(CLASSES, activation="softmax"),
        ]
    )


def functional() -> keras.Model:
    """Two inputs, a residual connection and a concatenation."""
    image = keras.Input((9, 7, 4))
    features = keras.Input((5,))
    separable = layers.SeparableConv2D(4, 3, padding="same", activation="relu")(image)
    residual = layers.Add()([image, separable])
    strided = layers.Conv2D(6, 3, strides=2, padding="same")(residual)
    pooled = layers.GlobalAveragePooling2D()(strided)
    joined = layers.Concatenate()([pooled, layers.Dense(3, activation="sigmoid")(features)])
    return keras.Model([image, features], layers.Dense(CLASSES, activation="softmax")(joined))


def randomise(model: keras.Model, random: np.random.Generator) -> None:
    """Keras starts biases and statistics at 0 and 1, which would hide an import that ignored them."""
    for weight in model.weights:
        low, high = (0.5, 1.5) if "variance" in weight.name else (-0.6, 0.6)
        weight.assign(random.uniform(low, high, weight.shape))


def draw_inputs(model: keras.Model, random: np.random.Generator) -> list[NDArray[np.float32]]:
    shapes = [(BATCH_SIZE, *tensor.shape[1:]) for tensor in model.inputs]
    if isinstance(model.layers[0], layers.Embedding):
        return [random.integers(VOCABULARY, size=shape).astype(np.float32) for shape in shapes]
    return [random.normal(size=shape).astype(np.float32) for shape in shapes]


def write(build: Callable[[], keras.Model]) -> None:
    random = np.random.default_rng(1)
    model = build()
    randomise(model, random)
    # DL4J knows only the optimisers that Keras had before 2.11.
    model.compile(optimizer=optimizers.legacy.SGD(0.1), loss="categorical_crossentropy")
    model.save(FOLDER / f"{build.__name__}.h5")

    inputs = draw_inputs(model, random)
    for index, values in enumerate(inputs):
        np.save(FOLDER / f"{build.__name__}-input{index}.npy", values)
    np.save(FOLDER / f"{build.__name__}-output.npy", model(inputs).numpy())
    for _ in range(STEPS):
        model.train_on_batch(inputs, np.eye(BATCH_SIZE, CLASSES))
    np.save(FOLDER / f"{build.__name__}-trained.npy", model(inputs).numpy())


if __name__ == "__main__":
    for build in (dense, convolutional, recurrent, functional):
        write(build)
