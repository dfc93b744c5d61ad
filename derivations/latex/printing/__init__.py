"""How the operators of each further fragment are written. Every module here is loaded by the printer."""
