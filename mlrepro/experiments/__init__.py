"""The one engine: a method and a split go in, and an evaluation or a model comes out."""

import lazy_loader

__getattr__, __dir__, _ = lazy_loader.attach_stub(__name__, __file__)
