"""The two papers: the studies, their stored rows and verification, and the verdicts."""

import lazy_loader

__getattr__, __dir__, _ = lazy_loader.attach_stub(__name__, __file__)
