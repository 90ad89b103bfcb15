"""Speed and memory, as ratios. Run one with `python -m benchmarks.NAME`."""
