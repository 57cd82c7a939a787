"""Finding methods and problems, and reading their names and options."""
