"""A PyTorch module, and the autograd graph of its result. Writes torch.png and torch_autograd.png."""

import torch
from torch import nn

import opweave


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.mlp = nn.Sequential(nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x + self.mlp(self.norm(x))


model, x = nn.Sequential(Block(32), Block(32)), torch.zeros(8, 32)
opweave.draw(model, x).render("torch.png")
opweave.torch.autograd_graph(model(x), params=model).render("torch_autograd.png")
