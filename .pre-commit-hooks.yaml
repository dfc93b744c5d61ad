- id: regproof
  name: regproof
  description: Find mistakes in the mathematics of regression notes
  entry: regproof check
  language: python
  files: '(?i)\.(tex|rnw|md|markdown|rmd|qmd|ipynb)$'
  require_serial: true # it uses every core itself, and must see a main file together with those that it inputs
