"""The scoring kernel against ONNX Runtime and NumPy: the same weights, one thread each, data in memory.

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
BATCHES = [2**power for power in range(6, 15)]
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
    session = session_for(first, second, "Tanh")
    encoded = into_blocks(patterns.T)

    def soilnet(cells):
        return committee.score(encoded[cells.start // BLOCK : cells.stop // BLOCK])

    def numpy(cells):
        return softmax(np.tanh(patterns[cells] @ first[1:] + first[0]) @ second[1:] + second[0], axis=1)

    def onnx(cells):
        return session.run(None, {"inputs": patterns[cells]})[0]

    def in_batches(score, size):
        return lambda: deque((score(slice(start, start + size)) for start in range(0, CELLS, size)), maxlen=1)

    expected = numpy(slice(None))
    np.testing.assert_allclose(onnx(slice(1000)), expected[:1000], atol=1e-4)
    error = np.abs(out_of_blocks(committee.score(encoded), CELLS) - expected).max()
    rates = best_rates(
        {"soilnet": in_batches(soilnet, 4096), "numpy": in_batches(numpy, 1024)}
        | {size: in_batches(onnx, size) for size in BATCHES}
    )
    batch = max(BATCHES, key=rates.get)
    print(
        f"| {inputs}, {hidden}, {classes} x {members} | {rates['numpy']:.2f} | {rates[batch]:.2f} ({batch}) "
        f"| {rates['soilnet']:.2f} | {rates['soilnet'] / rates[batch]:.2f} | {error:.0e} |"
    )


if __name__ == "__main__":
    print("| Inputs, hidden, classes x members | NumPy | ONNX Runtime (best batch) | soilnet | Ratio | Largest error |")
    print("|---|---|---|---|---|---|")
    with threadpool_limits(1):
        for shape in SHAPES:
            compare(*shape)
