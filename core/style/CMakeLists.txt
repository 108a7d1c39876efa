# From a graph to what is laid out and drawn.
