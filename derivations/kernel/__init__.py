"""The only code that can establish a fact. It checks steps and never searches; docs/trust.md says what it assumes.

Read in this order: `algebra` and `indices` (the language), `rewriting` (normal forms), `calculus`, `goal`, `moments`
and `state` (from terms to that language), `rules/` (inference), `certificate` (steps as data) and `theorem`.
"""
