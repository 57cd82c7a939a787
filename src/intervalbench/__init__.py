"""Which interval method to trust, and what it costs in length."""

from time import time

import lazy_loader

_IMPORTED_AT = time()

# The public names are listed in __init__.pyi. Each loads on first use, so that `--help` and unrelated
# pytest runs import no numerical library.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
