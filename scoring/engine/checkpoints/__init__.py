"""Put a dataset to a local checkpoint. Planning a run needs no PyTorch."""
