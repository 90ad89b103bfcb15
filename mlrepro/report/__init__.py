"""What notebooks and reports show things with. Matplotlib loads only once a name needs it."""

import lazy_loader

from mlrepro.text import counted, listed

__getattr__, __dir__, _ = lazy_loader.attach_stub(__name__, __file__)
