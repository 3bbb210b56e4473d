"""The perceptron in plain float64 NumPy, for the kernels to be checked against."""

import numpy as np
from scipy.special import expit, softmax, xlogy

UNITS = {
    "relu": lambda x: np.maximum(x, 0),
    "tanh": np.tanh,
    "logistic": expit,
    "linear": lambda x: x,
    "ramp": lambda x: np.clip(x, -1, 1),
    "gaussian": lambda x: np.exp(-x * x),
    "step": lambda x: np.where(x > 0, 1.0, -1.0),
}
HEADS = {"softmax": lambda x: softmax(x, axis=1), "sigmoid": expit, "identity": lambda x: x, "exponential": np.exp}


def output_sums(layout, weights, inputs):
    *hidden, last = layout.matrices(weights.astype(float))
    values = inputs
    for matrix, slabs in zip(hidden, layout.hidden, strict=True):
        parts = np.split(matrix[0] + values @ matrix[1:], np.cumsum([units for units, _ in slabs])[:-1], axis=1)
        values = np.hstack([UNITS[name](part) for part, (_, name) in zip(parts, slabs, strict=True)])
    sums = last[0] + values @ last[1:]
    for weight, first in zip(layout.shortcut_weights(weights), layout.shortcuts, strict=True):
        sums += weight * inputs[:, first : first + layout.outputs]
    return sums


def activations(layout, members, inputs):
    sums = np.mean([output_sums(layout, weights, inputs) for weights in members], axis=0)
    return HEADS[layout.head](sums)


def loss(layout, weights, inputs, targets, emphasis, squared):
    y, t = activations(layout, [weights], inputs), targets
    if squared or layout.head == "identity":
        terms = (y - t) ** 2 / 2
    elif layout.head == "softmax":
        terms = -xlogy(t, y)
    elif layout.head == "sigmoid":
        terms = -xlogy(t, y) - xlogy(1 - t, 1 - y)
    else:
        terms = y - t + xlogy(t, t / y)
    return np.mean(emphasis * terms.sum(axis=1))
