"""The example problems, installed as `symprob.examples`."""
