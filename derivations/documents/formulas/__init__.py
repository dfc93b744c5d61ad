"""Formulas as typography: atoms in one spelling, shorthand written out, and chains of relations."""
