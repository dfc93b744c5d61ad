"""The named rewrites, a module for each subject. A rule looks at one subterm, and returns its rewrite or None."""
