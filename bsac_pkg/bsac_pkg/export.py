"""A policy as an ONNX graph, with its clipping, scaling and squashing inside."""

from pathlib import Path

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from bsac_pkg.policy import Layers, Policy
from bsac_pkg.storage import Array, replacing

# Old enough for the runtimes that robots' computers come with.
OPSET, IR_VERSION = 13, 7
INPUT, OUTPUT = "observation", "action"


def save_onnx(policy: Policy, path: str | Path) -> None:
    """In: float32 rows of `interface.observations`. Out: rows of `interface.joints`."""
    graph, to_action = _Graph(), policy.to_action
    clip = policy.clip.astype(np.float32)
    x = graph.add("Min", graph.add("Max", INPUT, -clip), clip)
    x = graph.add("Mul", graph.add("Sub", x, policy.mean), policy.scale)
    features, chosen = graph.hidden(policy.trunk, x), list[str]()
    for layers, parents in policy.nodes:
        x = graph.add("Concat", features, *(chosen[parent] for parent in parents), axis=1)
        chosen.append(
            graph.add("Tanh", graph.add("Gemm", graph.hidden(layers[:-1], x), *layers[-1]))
        )
    x = graph.add("Gather", graph.add("Concat", *chosen, axis=1), to_action.order, axis=1)
    x = graph.add("Mul", graph.add("Add", x, np.ones(1, np.float32)), to_action.half_range)
    graph.add("Min", graph.add("Add", x, to_action.low), to_action.high)
    graph.nodes[-1].output[0] = OUTPUT

    ends = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", width])]
        for name, width in ((INPUT, len(clip)), (OUTPUT, len(to_action.order)))
    )
    inputs, outputs = ends
    model = helper.make_model(
        helper.make_graph(graph.nodes, "BSAC policy", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="packhunt",
    )
    helper.set_model_props(model, {"interface": policy.interface.model_dump_json()})
    with replacing(Path(path)) as scratch:
        scratch.write_bytes(model.SerializeToString())


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | Array, axis: int | None = None) -> str:
        """Returns the name of the result."""
        names = [x if isinstance(x, str) else self._constant(x) for x in inputs]
        result = f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [result], axis=axis))
        return result

    def hidden(self, layers: Layers, x: str) -> str:
        for layer in layers:
            x = self.add("Relu", self.add("Gemm", x, *layer))
        return x

    def _constant(self, array: Array) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant_{len(self.constants)}"))
        return self.constants[-1].name
