"""The named rewrites, a module for each subject. `rule` says what one is, and `table` when each is used."""
