"""AST and columns to checked rules, and rules to predicate closures."""
