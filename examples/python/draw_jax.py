"""A JAX function and its backward graph. Writes jax.png and jax_grad.png."""

import jax
import jax.numpy as jnp

import opweave


def loss(params: dict[str, jax.Array], x: jax.Array) -> jax.Array:
    with jax.named_scope("encoder"):
        gate, value = jnp.split(x @ params["w"], 2, axis=1)
        hidden = jnp.tanh(gate) * value
    with jax.named_scope("error"):
        return jnp.sum((hidden - 0.5) ** 2)


params, x = {"w": jnp.ones((16, 64))}, jnp.ones((8, 16))
opweave.jax.graph(loss, params, x).render("jax.png")
opweave.jax.grad_graph(loss, params, x).render("jax_grad.png")
