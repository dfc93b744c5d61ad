"""The `regproof` command: a module for each subcommand."""
