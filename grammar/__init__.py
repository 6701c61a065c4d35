"""The Lark grammars, installed as `symprob.grammar`."""
