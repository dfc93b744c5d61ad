"""The rules of inference, and the operators of each fragment. Every module here is loaded, and is trusted.

In the docstrings, P ≡ Q means that P − Q is known to be 0, or rewrites to it.
"""

from importlib import import_module
from pkgutil import iter_modules

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
