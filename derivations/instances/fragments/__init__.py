"""The evaluation of each further fragment. Every module here is loaded, and makes its own entries in the tables."""
