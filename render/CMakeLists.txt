# Drawing and export.
