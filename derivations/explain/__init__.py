"""Textbook steps for a claim. The search is untrusted: the kernel checks every line that is printed."""

from derivations.explain.derivation import Derivation, Step

__all__ = ["Derivation", "Step"]
