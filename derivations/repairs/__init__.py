"""One edit that mends a false claim: the table of `slips`, the `search` over it, and `source_edits` for the text.

`prove`, `check` and `check_formula` all use it. What it finds is a guess, which its caller must still prove.
"""
