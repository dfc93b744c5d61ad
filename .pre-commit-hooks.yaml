- id: regproof
  name: regproof
  description: Find mistakes in the mathematics of lecture notes, homework and books.
  entry: regproof check
  language: python
  files: (?i)\.(tex|md|markdown|rmd|qmd|ipynb)$
  require_serial: true # it shares the work among the cores itself
