"""Text to AST and back. Imports no numeric library."""
