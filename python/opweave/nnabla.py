"""nnabla's variables."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from opweave import _engine
from opweave._drawing import Drawing, Source
from opweave._options import Options
from opweave._walk import attribute_text, collector_paused, is_a, postorder

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["draw_graph"]

_HIDDEN = -1


def draw_graph(
    v: Any,
    hide_params: bool = True,
    op_as_edge: bool = False,
    *,
    params: Mapping[str, Any] | None = None,
    **options: Unpack[Options],
) -> Drawing:
    """The graph that computes a variable, or a list of them.

    `op_as_edge` turns functions into the labels of edges between variables, and hides parameters. These are
    the variables of the current parameter scope, or `params`, such as a module's `get_parameters()`.
    """
    variables = list(v) if isinstance(v, list | tuple) else [v]
    for variable in variables:
        if not is_a(variable, "nnabla", "Variable"):
            raise TypeError(f"expected an nnabla.Variable or a list of them, not {type(variable).__name__}")
    if params is None:
        import nnabla

        params = nnabla.get_parameters(grad_only=False)
    content = _Exporter(params, hide_params or op_as_edge, op_as_edge).export(variables)
    return Drawing(Source(content, "nnabla"), options)


class _Exporter:
    """nnabla makes a new Python object at each access, whose hash is the address of the one in C++."""

    def __init__(self, params: Mapping[str, Any], hide_params: bool, op_as_edge: bool) -> None:
        self._hide_params = hide_params
        self._op_as_edge = op_as_edge
        # A fixed parameter is a new variable at each use, over the same data.
        self._parameters = {hash(p.data): name for name, p in params.items()}
        self._parameter_nodes: dict[str, int] = {}
        self._writer = _engine.FlatWriter("nnabla", "", True, None)
        self._node_of: dict[int, int] = {}
        self._looks: dict[tuple[tuple[int, ...], bool], tuple[str, dict[str, str]]] = {}
        self._counts: Counter[str] = Counter()

    @collector_paused()
    def export(self, variables: Sequence[Any]) -> _engine.Content:
        inputs_of: dict[int, Sequence[Any]] = {}

        def producers(function: Any) -> list[Any]:
            inputs = inputs_of[hash(function)] = function.inputs
            return [parent for variable in inputs if (parent := variable.parent) is not None]

        last = [variable.parent for variable in variables if variable.parent is not None]
        for function, _ in postorder(last, producers, hash):
            self._add_function(function, inputs_of.pop(hash(function)))
        for variable in variables:
            if variable.parent is None:
                self._node(variable, False)
        return self._writer.snapshot()

    def _add_function(self, function: Any, inputs: Sequence[Any]) -> None:
        nodes = [self._node(variable, self._hide_params) for variable in inputs]
        operands = [node for node in nodes if node != _HIDDEN]
        info = function.info
        op = info.type_name
        if op == "Sink":  # It only joins outputs.
            return
        self._counts[op] += 1
        name = f"{op}_{self._counts[op]}"
        attrs = {key: attribute_text(value) for key, value in info.args.items()}
        outputs = function.outputs
        if not self._op_as_edge:
            node = self._writer.add_node(op, name, "", "op", operands, attrs, -1)
        for index, output in enumerate(outputs):
            label = output.name or (f"{name}_Output" + (f"_{index}" if len(outputs) > 1 else ""))
            if not self._op_as_edge:
                self._add_variable(output, label, "value", [node | index << _engine.RESULT_SHIFT])
                continue
            result = self._add_variable(output, label, "value", [])
            for operand in operands:
                self._writer.add_edge(operand, result, {**attrs, "label": name})

    def _node(self, variable: Any, hide_params: bool) -> int:
        """A variable that no function has made yet is an input or a parameter."""
        node = self._node_of.get(hash(variable))
        if node is not None:
            return node
        if (name := self._parameters.get(hash(variable.data))) is not None:
            if hide_params:
                return _HIDDEN
            if name not in self._parameter_nodes:
                self._parameter_nodes[name] = self._add_variable(variable, name, "parameter", [])
            return self._parameter_nodes[name]
        self._counts["input"] += 1
        return self._add_variable(variable, variable.name or f"Input_{self._counts['input']}", "input", [])

    def _add_variable(self, variable: Any, name: str, kind: str, operands: list[int]) -> int:
        shape, need_grad = key = variable.shape, variable.need_grad
        if key not in self._looks:
            self._looks[key] = (
                f"[{','.join(map(str, shape))}]",
                {"dims": str(shape), "need_grad": str(need_grad)},
            )
        type_, attrs = self._looks[key]
        node = self._writer.add_node("Variable", name, type_, kind, operands, attrs, -1)
        self._node_of[hash(variable)] = node
        return node
