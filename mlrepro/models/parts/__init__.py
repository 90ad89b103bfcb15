"""What the methods are built from: an MLP, SVMs, neighbours and matrix helpers."""
