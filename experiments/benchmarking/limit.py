"""The machine's limit: the matrix products of a step, at their own shapes, and nothing else."""

from collections import Counter
from typing import Any

import numpy as np
import tensorflow as tf

from experiments.benchmarking.workloads import Action
from ser_gan.models.training import Trainable

COPIES = 8  # of each large operand, so that weights come from memory as they do in training


def products_alone(model: Trainable, inputs: tuple[Any, ...]) -> tuple[Action, float]:
    """Returns the products of one step, and their GFLOP."""
    graph = model.traced_step(np.int64(0), *inputs).graph
    products = [operation for operation in graph.get_operations() if operation.type == "MatMul"]
    shared: dict[Any, tf.Variable] = {}
    seen: Counter[Any] = Counter()
    calls, work = [], 0.0
    for product in products:
        larger = max(product.inputs, key=lambda tensor: tensor.shape.num_elements())
        operands = []
        for tensor in product.inputs:
            shape = tuple(tensor.shape)
            seen[shape] += 1
            name = (shape, seen[shape] % COPIES if tensor is larger else -seen[shape])
            if name not in shared:
                shared[name] = tf.Variable(tf.random.uniform(shape, dtype=tensor.dtype))
            operands.append(shared[name])
        transposed = product.get_attr("transpose_a"), product.get_attr("transpose_b")
        calls.append((*operands, *transposed))
        work += 2 * product.outputs[0].shape.num_elements() * product.inputs[0].shape[not transposed[0]]

    @tf.function(autograph=False)
    def multiply() -> tf.Tensor:
        return tf.stack([tf.matmul(*call)[0, 0] for call in calls])

    return lambda _: multiply().numpy(), work / 1e9
