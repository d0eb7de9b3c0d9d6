- id: blueproof
  name: blueproof
  description: Check the matrix algebra of .proof files and documents.
  entry: blueproof check --allow-empty
  language: python
  files: '(?i)\.(proof|tex|md|qmd|rmd|ipynb|lyx)$'
  require_serial: true
