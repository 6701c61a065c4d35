"""Reads the language, as JSON spells it, into nested tuples. It shares no code with symprob."""

import functools
import re
from fractions import Fraction

TOKEN = re.compile(r"\d+\.\d+|\d+|<=>|=>|\.\.|[<>!]=|not in\b|\w+|\S")
COMPARISONS = ["=", "!=", "<", "<=", ">", ">=", "∝", "in", "not in"]
LEVELS = [["if"], ["=>", "<=>"], ["or", "xor"], ["&"], COMPARISONS, [".."], ["+", "-"], ["*", "/"], ["^"]]
LEVEL = {sign: level for level, signs in enumerate(LEVELS) for sign in signs}


@functools.lru_cache(4096)
def parse(text):
    """A number, a name, or (head, *parts). A call is (name, arguments, what follows `|` or `for`)."""
    text = re.sub(r"^independent (\w+), (\w+)$", r"P(\1, \2) = P(\1) * P(\2)", text)
    text = re.sub(r"^independent (\w+), (\w+) \| (\w+)$", r"P(\1, \2 | \3) = P(\1 | \3) * P(\2 | \3)", text)
    tokens = TOKEN.findall(text)[::-1]

    def take(*options):
        return tokens.pop() if tokens and tokens[-1] in options else None

    def listed(level=0):
        items = [term(level)]
        while take(","):
            items.append(term(level))
        return tuple(items)

    def closed(inside):
        assert take(")", "]", "}", ">"), f"cannot read {text!r}"
        return inside

    def atom():
        token = tokens.pop()
        if token in ("~", "-"):
            return ("~", term(LEVEL["="])) if token == "~" else ("-", Fraction(0), term(LEVEL["^"]))
        if token == "(":
            return functools.reduce(lambda left, right: ("&", left, right), closed(listed()))
        if token in ("{", "<"):
            return (token + "…", *closed(listed(LEVEL["+"] if token == "<" else 0)))
        if token[0].isdigit():
            return Fraction(token) / (100 if take("%") else 1)
        if take("(", "["):
            return closed((token, listed(), listed() if take("|", "for") else ()))
        return {"true": True, "false": False}.get(token, token)

    def term(least=0):
        left, compared = atom(), None
        while tokens and LEVEL.get(tokens[-1], -1) >= least:
            sign = tokens.pop()
            right = term(LEVEL[sign] + (sign not in ("^", "=>")))
            if sign == "if" and take("else"):
                left = ("if", right, left, term())
            elif sign in COMPARISONS:
                left = (sign, left, right) if compared is None else ("&", left, (sign, compared, right))
                compared = right
            else:
                left = (sign, left, right)
        return left

    tree = term()
    assert not tokens, f"cannot read {text!r}"
    return tree
