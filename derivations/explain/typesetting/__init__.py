"""A derivation as terminal text, LaTeX, Beamer frames and Markdown. `widths` measures formulas and breaks them."""
