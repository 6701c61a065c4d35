"""Derivations with no value at the end: proofs, formulas in other probabilities, and rules on request."""
