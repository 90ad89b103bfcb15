"""The studies of the ML-BTC paper and of the blog."""
