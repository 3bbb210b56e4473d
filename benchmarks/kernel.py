"""The scoring kernel against ONNX Runtime and NumPy: the same weights, one thread each, each at its best batch size.

python benchmarks/kernel.py
"""

import time
from collections import deque

import numpy as np
from onnx_network import as_one_wide_network, session_for
from scipy.special import softmax
from threadpoolctl import threadpool_limits

from soilnet.network.blocks import into_blocks, out_of_blocks
from soilnet.network.layout import Layout
from soilnet.network.scoring import Committee
from soilnet.network.vectors import BLOCK

SHAPES = [(16, 32, 12, 1), (16, 32, 12, 8), (32, 128, 12, 4)]
CELLS = 2**18
BATCHES = [2**power for power in range(8, 16)]
REPEATS = 7


def best_rates(contenders):
    """Million cells a second of processor time. Turns alternate, so that drift in the machine hits all alike."""
    seconds = dict.fromkeys(contenders, np.inf)
    for _ in range(REPEATS):
        for name, work in contenders.items():
            start = time.process_time()
            work()
            seconds[name] = min(seconds[name], time.process_time() - start)
    return {name: CELLS / taken / 1e6 for name, taken in seconds.items()}


def compare(inputs, hidden, classes, members):
    rng = np.random.default_rng(0)
    layout = Layout(inputs, (((hidden, "tanh"),),), classes)
    committee = Committee(layout, np.stack([layout.random_weights(rng, 0.5) for _ in range(members)]))
    patterns = rng.standard_normal((CELLS, inputs), np.float32)
    first, second = as_one_wide_network(committee)
    sessions = {
        "members": session_for(list(map(layout.matrices, committee.weights))),
        "merged": session_for([(first, second)]),
    }
    encoded = into_blocks(patterns.T)

    def soilnet(cells):
        return committee.score(encoded[cells.start // BLOCK : cells.stop // BLOCK])

    def numpy(cells):
        return softmax(np.tanh(patterns[cells] @ first[1:] + first[0]) @ second[1:] + second[0], axis=1)

    def onnx(form):
        return lambda cells: sessions[form].run(None, {"inputs": patterns[cells]})[0]

    def in_batches(score, size):
        return lambda: deque((score(slice(start, start + size)) for start in range(0, CELLS, size)), maxlen=1)

    expected = numpy(slice(None))
    for form in sessions:
        np.testing.assert_allclose(onnx(form)(slice(1000)), expected[:1000], atol=1e-4)
    error = np.abs(out_of_blocks(committee.score(encoded), CELLS) - expected).max()
    scorers = {"numpy": numpy, "members": onnx("members"), "merged": onnx("merged"), "soilnet": soilnet}
    rates = best_rates({(name, size): in_batches(score, size) for name, score in scorers.items() for size in BATCHES})
    best = {name: max(rates[name, size] for size in BATCHES) for name in scorers}
    ratio = best["soilnet"] / max(best["members"], best["merged"])
    figures = " | ".join(f"{rate:.2f}" for rate in [*best.values(), ratio])
    print(f"| {inputs}, {hidden}, {classes} x {members} | {figures} | {error:.0e} |")


if __name__ == "__main__":
    print("| Inputs, hidden, classes x members | NumPy | ONNX, members | ONNX, merged | soilnet | Ratio | Error |")
    print("|---" * 7 + "|")
    with threadpool_limits(1):
        for shape in SHAPES:
            compare(*shape)
