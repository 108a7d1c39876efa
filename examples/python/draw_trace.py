"""A Trace program with a traced function inside it. Writes trace.png and trace_expanded.png."""

from opto.trace import ExecutionError, Node, bundle, node

import opweave


@bundle(traceable_code=True)
def scale(x: Node, factor: Node) -> Node:
    """Scales and shifts x."""
    return x * factor + 1


@bundle()
def invert(x: float) -> float:
    """One over x."""
    return 1 / x


factor = node(2.0, name="factor", trainable=True, description="How much to scale by.")
try:
    result = invert(scale(node(3.0, name="x"), factor) - 7)
except ExecutionError as error:
    result = error.exception_node

opweave.trace.visualize(result).render("trace.png")
opweave.trace.visualize(result, expand=True, print_limit=40).render("trace_expanded.png")
