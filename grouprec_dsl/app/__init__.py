"""The commands, the REPL, the language server and their output. Holds no language logic."""
