"""The rules, as data. Each is stated once, with its formula, its wording, its side conditions and its cost."""
