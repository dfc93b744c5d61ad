"""Notation beyond the core, a subject to a module. Each is loaded by itself, and adds to the tables of `readers`."""
