"""The rules of inference. In the docstrings, P ≡ Q means that P − Q is known to be 0, or rewrites to it."""

from derivations.kernel.rules import equations, functions, given, laws, optima, order

__all__ = ["equations", "functions", "given", "laws", "optima", "order"]
