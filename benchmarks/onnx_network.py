"""soilnet's networks as ONNX graphs, for the peers in these benchmarks."""

import pickle
from dataclasses import astuple

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from soilnet.network.lattice import node_power
from soilnet.network.likeness import CATEGORY


def as_one_wide_network(committee):
    """The form of a committee that libraries run fastest: two matrices, each with its biases in the first row."""
    firsts, seconds = zip(*(committee.layout.matrices(weights) for weights in committee.weights), strict=True)
    second = np.vstack([sum(matrix[:1] for matrix in seconds), *(matrix[1:] for matrix in seconds)])
    return np.hstack(firsts), second / len(firsts)


def session_for(networks):
    """One thread. The output sums of these tanh networks, each two matrices, are averaged before the softmax."""
    nodes, arrays, names = [], {}, [str(index) for index in range(len(networks))]
    for name, matrices in zip(names, networks, strict=True):
        nodes += _layers("Tanh", name)
        arrays |= _links(*matrices, name)
    nodes += [("Mean", [f"sums{name}" for name in names], "mean", {})] * (len(names) > 1)
    nodes += [("Softmax", [nodes[-1][2]], "shares", {})]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    graph = _graph(nodes, {"inputs": len(networks[0][0]) - 1}, ["shares"], arrays)
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def export(mapper, path):
    """Save what peers/onnx_script.py needs of a default model of soil types that has no circular layer."""
    model, around = mapper.model, mapper.model.predictor.surroundings
    said, location = around.testimony, around.location
    settings = [
        *(("evidence", astuple(each)) for each in around.ranges),
        ("location", (location.extent, location.fade)),
    ]
    steps = [1 << node_power(field, mapper.grid.cell_size) for field in around.fields]
    exported = {
        "graph": _model_graph(model),
        "layers": [layer.name for layer in model.layers],
        "products": [(product.path, product.dtype, product.nodata) for product in mapper.products],
        "fields": [(name, step, values) for (name, values), step in zip(settings, steps, strict=True)],
        "origin": around.origin,
        "sources": np.float32(said.positions),
        "votes": np.float32(np.eye(len(said.prior))[said.columns] * said.weights[:, None]),
        "prior": np.float32(said.prior),
        "gain": said.gain,
        "anchors": np.float32(location.anchors),
        "mixture": location.mixture,
        "codes": np.uint8(model.target.codes),
        "threshold": model.applicability.threshold,
        "seen": dict(model.applicability.seen),
        "set_threshold": model.set_threshold,
    }
    path.write_bytes(pickle.dumps(exported))


def _model_graph(model):
    network, likeness = model.predictor, model.applicability.likeness
    committee, around, space = network.committee, network.surroundings, likeness.space
    first, second = as_one_wide_network(committee)
    # Every encoded input is a blend of hinges, clip(slope x + shift, 0, 1); a whole-numbered category is two of them.
    layers, slopes, shifts, links = [], [], [], []
    starts = np.cumsum([1 + committee.dense, *network.encoding.widths])
    for code, start in zip(network.encoding.codes, starts, strict=False):
        knots, levels = code.knots, code.levels
        if code.categorical:
            knots = np.arange(knots[0] - 1, knots[-1] + 2)
            levels = levels[np.where(np.isin(knots, code.knots), np.searchsorted(code.knots, knots), -1)]
        sums = levels @ first[start : start + levels.shape[1]]
        first[0] += sums[0]
        layers += [code.layer] * (len(knots) - 1)
        slopes += list(1 / np.diff(knots))
        shifts += list(-knots[:-1] / np.diff(knots))
        links += list(np.diff(sums, axis=0))
    shortcuts = np.mean([committee.layout.shortcut_weights(weights) for weights in committee.weights], axis=0)
    pick, fields = np.eye(len(model.layers)), [f"field{index}" for index in range(len(around.fields))]
    arrays = _links(np.vstack([first[: 1 + committee.dense], links]), second) | {
        "slopes": pick[:, layers] * slopes,
        "shifts": shifts,
        "zero": 0,
        "one": 1,
        "shortcuts": sum(
            weight * np.eye(committee.dense, committee.layout.outputs, -start)
            for weight, start in zip(shortcuts, committee.layout.shortcuts, strict=True)
        ),
        "pick": pick[:, space.layers],
        "off_centre": -space.centres,
        "scales": space.scales,
        "categories": space.kinds == CATEGORY,
        "references": -2 * likeness.references.T,
        "norms": (likeness.references**2).sum(axis=1),
    }
    nodes = [
        ("Gemm", ["patterns", "slopes", "shifts"], "lines", {}),
        ("Clip", ["lines", "zero", "one"], "hinges", {}),
        ("Concat", fields, "spatial", {"axis": 1}),
        ("Concat", ["spatial", "hinges"], "inputs", {"axis": 1}),
        *_layers("Relu"),
        ("Gemm", ["spatial", "shortcuts", "sums"], "all_sums", {}),
        ("Softmax", ["all_sums"], "shares", {}),
        ("Gemm", ["patterns", "pick", "off_centre"], "centred", {}),
        ("Equal", ["centred", "zero"], "equal", {}),
        ("Cast", ["equal"], "indicators", {"to": TensorProto.FLOAT}),
        ("Where", ["categories", "indicators", "centred"], "axes", {}),
        ("Mul", ["axes", "scales"], "points", {}),
        ("Gemm", ["points", "references", "norms"], "partial", {}),
        ("ReduceMin", ["partial"], "least", {"axes": [1], "keepdims": 0}),
        ("ReduceSumSquare", ["points"], "own", {"axes": [1], "keepdims": 0}),
        ("Add", ["least", "own"], "squared", {}),
        ("Relu", ["squared"], "positive", {}),
        ("Sqrt", ["positive"], "distance", {}),
    ]
    widths = {"patterns": len(model.layers)} | dict(zip(fields, (each.width for each in around.fields), strict=True))
    return _graph(nodes, widths, ["shares", "distance"], arrays)


def _links(first, second, name=""):
    return {f"w1{name}": first[1:], f"b1{name}": first[0], f"w2{name}": second[1:], f"b2{name}": second[0]}


def _layers(activation, name=""):
    return [
        ("Gemm", ["inputs", f"w1{name}", f"b1{name}"], f"hidden_sums{name}", {}),
        (activation, [f"hidden_sums{name}"], f"hidden{name}", {}),
        ("Gemm", [f"hidden{name}", f"w2{name}", f"b2{name}"], f"sums{name}", {}),
    ]


def _graph(nodes, widths, outputs, arrays):
    constants = {name: np.asarray(array) for name, array in arrays.items()}
    graph = helper.make_graph(
        [helper.make_node(kind, inputs, [output], **settings) for kind, inputs, output, settings in nodes],
        "soilnet",
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, width]) for name, width in widths.items()],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        [
            numpy_helper.from_array(a if a.dtype == bool else a.astype(np.float32), name)
            for name, a in constants.items()
        ],
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9).SerializeToString()
