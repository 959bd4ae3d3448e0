"""A language for saying who should be in a group, and the solver that finds the best such group."""
