"""An unrolled RNN in nnabla, at 3 steps and at 3,000. Writes four pictures named nnabla*.png."""

import nnabla as nn
import nnabla.functions as F
import nnabla.parametric_functions as PF

import opweave


def rnn(steps: int) -> nn.Variable:
    hidden = nn.Variable((4, 32))
    for _ in range(steps):
        x = nn.Variable((4, 16))
        hidden = F.tanh(PF.affine(F.concatenate(x, hidden, axis=1), 32, name="cell"))
    return PF.affine(hidden, 10, name="classifier")


opweave.nnabla.draw_graph(rnn(3), hide_params=False).render("nnabla.png")
opweave.nnabla.draw_graph(rnn(3), op_as_edge=True).render("nnabla_edges.png")

whole = opweave.nnabla.draw_graph(rnn(3000))
whole.render("nnabla_3000.png", size=(1200, 1000))
opweave.draw(whole, collapse="repeats").render("nnabla_rolled.png")
