"""A perceptron with one hidden layer as a single-threaded ONNX Runtime session, for the peers in these benchmarks."""

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper


def session_for(first, second, activation, softmax=True):
    """Each matrix has its biases in the first row. Without `softmax` the session gives the output sums."""
    arrays = {"w1": first[1:], "b1": first[0], "w2": second[1:], "b2": second[0]}
    nodes = [
        helper.make_node("Gemm", ["inputs", "w1", "b1"], ["hidden_sums"]),
        helper.make_node(activation, ["hidden_sums"], ["hidden"]),
        helper.make_node("Gemm", ["hidden", "w2", "b2"], ["sums"]),
        helper.make_node("Softmax" if softmax else "Identity", ["sums"], ["outputs"]),
    ]
    graph = helper.make_graph(
        nodes,
        "perceptron",
        [helper.make_tensor_value_info("inputs", TensorProto.FLOAT, [None, len(first) - 1])],
        [helper.make_tensor_value_info("outputs", TensorProto.FLOAT, [None, second.shape[1]])],
        [numpy_helper.from_array(np.ascontiguousarray(array, np.float32), name) for name, array in arrays.items()],
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    return onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
