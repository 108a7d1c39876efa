"""A graph from no framework, a diff, and a bare layout. Writes built.png and built_diff.png."""

import opweave


def network(activation: str) -> opweave.GraphBuilder:
    graph = opweave.GraphBuilder("mlp")
    value = graph.add_node("input", name="x", kind="input", type="f32[8,64]")
    for layer in range(2):
        group = graph.add_group(f"layer{layer}")
        weight = graph.add_node(
            "parameter", name=f"w{layer}", kind="parameter", type="f32[64,64]", group=group
        )
        value = graph.add_node("matmul", [value, weight], name=f"matmul{layer}", group=group)
        value = graph.add_node(activation, [value], group=group)
    graph.add_node("output", [value], name="y", kind="output")
    return graph


opweave.draw(network("relu")).render("built.png")
opweave.diff(network("relu"), network("gelu")).render("built_diff.png")
print(opweave.layout([(0, 1), (0, 2), (1, 3), (2, 3)]).positions)
