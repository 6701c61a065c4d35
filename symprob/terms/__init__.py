"""Events, SymPy nodes for probability terms, and the facts, steps and results made of them."""
