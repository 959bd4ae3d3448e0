"""What the API offers: load, override, solve, explain, rank."""
