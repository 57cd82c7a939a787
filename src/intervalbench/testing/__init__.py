"""Coverage claims and conformance checks for pytest.

pytest imports this in every run, so nothing else is loaded until a name is used.
"""

from typing import Any

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
del __dir__  # pytest would fetch every name that it lists


def pytest_configure(config: Any) -> None:
    config.addinivalue_line("markers", "conformance: a check of intervalbench's plugin contract")
