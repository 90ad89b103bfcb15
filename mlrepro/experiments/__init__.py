"""The one engine, which runs any method on any data for `evaluate`, `predict` and the studies."""
