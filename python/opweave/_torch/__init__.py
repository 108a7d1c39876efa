"""The three ways to a graph of PyTorch. Only a call to `opweave.torch` imports these."""
