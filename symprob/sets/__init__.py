"""Problem sets: one source for the handout, the solutions and the marking."""
