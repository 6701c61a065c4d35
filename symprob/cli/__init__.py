"""The commands and the REPL."""
