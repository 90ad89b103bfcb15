"""The studies that go beyond both papers: many methods, on many sets."""
