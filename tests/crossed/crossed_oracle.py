"""Evaluates formulas by adding up the rows of a joint distribution."""

import functools
import itertools
import math
import operator
from collections import Counter
from decimal import Context
from fractions import Fraction

from crossed_syntax import parse

UNDEFINED = math.nan
# Roots, exp and log are kept to 70 digits. Everything else is exact.
DIGITS, SLACK = Context(prec=70), Fraction(1, 10**40)
PRIOR, CUT, POINTS = "t", Fraction(1, 3), 18
MEASURES = ("P", "E", "Var", "SD", "Cov", "Corr", "mode", "quantile")


def defined(value):
    return value == value


def same(a, b):
    return a == b or abs(a - b) < SLACK


def real(function):
    return lambda x: Fraction(function(DIGITS.divide(x.numerator, x.denominator))) if defined(x) else x


def choose(n, k):
    return Fraction(math.comb(int(n), int(k)) if 0 <= k <= n and k == int(k) else 0)


def beta(a, b):
    return 1 / ((a + b - 1) * choose(a + b - 2, a - 1))


def power(x, y):
    return x**y if y.denominator == 1 or not x else FUNCTIONS["exp"](y * FUNCTIONS["log"](x))


FUNCTIONS = {
    "+": operator.add,
    "-": operator.sub,
    "/": operator.truediv,
    "^": power,
    "*": lambda a, b: a * b if a and b else Fraction(0),  # A case of chance 0 adds nothing, even with no meaning.
    "=": same,
    "!=": lambda a, b: not same(a, b),
    "<": lambda a, b: a + SLACK < b,
    ">": lambda a, b: a > b + SLACK,
    "<=": lambda a, b: a < b + SLACK,
    ">=": lambda a, b: a + SLACK > b,
    "&": operator.and_,
    "or": operator.or_,
    "xor": operator.ne,
    "=>": operator.le,
    "<=>": operator.eq,
    "~": operator.not_,
    "in": lambda x, values: x in values,
    "not in": lambda x, values: x not in values,
    "..": lambda a, b: [Fraction(k) for k in range(int(a), int(b) + 1)],
    "{…": lambda *values: values,
    "sqrt": real(lambda x: DIGITS.sqrt(abs(x) if -1e-40 < x < 0 else x)),
    "exp": real(DIGITS.exp),
    "log": real(DIGITS.ln),
    "min": min,
    "max": max,
    "abs": abs,
    "choose": choose,
    "B": beta,
    "floor": lambda x: Fraction(math.floor(x)),
    "ceil": lambda x: Fraction(math.ceil(x)),
    "factorial": lambda n: Fraction(math.factorial(int(n))),
}


@functools.cache
def quadrature():
    """Points and weights that integrate any polynomial of degree under POINTS exactly, on each side of CUT."""
    points, rule = [Fraction(2 * i + 1, 2 * POINTS) for i in range(POINTS)], {}
    for x in points:
        basis = [Fraction(1)]
        for y in set(points) - {x}:
            basis = [(high - y * low) / (x - y) for high, low in zip([0, *basis], [*basis, 0], strict=True)]
        area = sum(coefficient / (degree + 1) for degree, coefficient in enumerate(basis))
        rule |= {x * CUT: area * CUT, CUT + x * (1 - CUT): area * (1 - CUT)}
    return rule


def density(a, b, x):
    return x ** (a - 1) * (1 - x) ** (b - 1) / beta(a, b)


LAWS = {
    "Is": lambda value: {value: 1},
    "Flip": lambda p: {True: p, False: 1 - p},
    "Bernoulli": lambda p: {Fraction(1): p, Fraction(0): 1 - p},
    "Uniform": lambda values: {value: Fraction(count, len(values)) for value, count in Counter(values).items()},
    "Binomial": lambda n, p: {k: choose(n, k) * p**k * (1 - p) ** (n - k) for k in FUNCTIONS[".."](0, n)},
    "Hypergeometric": lambda size, marked, n: {
        k: choose(marked, k) * choose(size - marked, n - k) / choose(size, n) for k in FUNCTIONS[".."](0, n)
    },
    "Beta": lambda a, b: {x: weight * density(a, b, x) for x, weight in quadrature().items()},
}


class Joint:
    """`rows` pairs each world with its chance. A name that is not there raises KeyError."""

    def __init__(self, variables, rows, parameters):
        self.variables, self.rows, self.parameters, self.known = variables, rows, parameters, {}

    @classmethod
    def of(cls, nodes, parameters):
        joint = cls([node.name for node in nodes], [({}, Fraction(1))], parameters)
        for node in nodes:
            joint.rows = [
                (world | {node.name: value}, weight * chance)
                for world, weight in joint.rows
                for value, chance in joint.at(parse(node.law), world).items()
                if chance
            ]
        return joint

    def support(self, name):
        return list(dict.fromkeys(world[name] for world, _ in self.rows))

    def alone(self, tree):
        """The variables whose values the formula runs through, in the order written."""
        if not isinstance(tree, tuple) or not tree:
            return []
        head, *parts = tree
        if head not in (*MEASURES, "sum", "integral"):
            return list(dict.fromkeys(name for part in tree for name in self.alone(part)))
        if head in ("sum", "integral"):
            return [name for name in self.alone(parts[0]) if name not in parts[1]]
        items = parts[0] + parts[1] if head == "P" else parts[1]
        return list(dict.fromkeys(item for item in items if item in self.variables))

    def cases(self, tree, values=None):
        names = self.alone(tree)
        return [dict(zip(names, row, strict=True)) for row in itertools.product(*map(values or self.support, names))]

    def value(self, tree, case=None):
        try:
            return self.at(parse(tree) if isinstance(tree, str) else tree, case or {})
        except ArithmeticError:
            return UNDEFINED

    def verdicts(self, claim):
        """For each row of a claim: True, False, or None where it has no meaning."""
        tree = parse(claim)
        return [found if defined(found := self.value(tree, case)) else None for case in self.cases(tree)]

    def at(self, tree, case):
        if isinstance(tree, str):
            for names in (case, self.parameters, {"α": 1, "inf": math.inf}):
                if tree in names:
                    return names[tree]
            return case[tree.upper()]
        if not isinstance(tree, tuple):
            return tree
        head, *parts = tree
        if head in MEASURES:
            key = tree, tuple(case[name] for name in self.alone(tree))
            if key not in self.known:
                self.known[key] = self.measure(head, *parts, case)
            return self.known[key]
        if head == "if":
            return self.at(parts[1] if self.at(parts[0], case) else parts[2], case)
        if head == "<…":
            return self.at(parts[case["row"]], case)
        if head == "∝":
            return self.at(("=", parts[0], ("*", "c_1", parts[1])), case)
        if head in ("sum", "integral"):
            weights = quadrature() if head == "integral" else dict.fromkeys(self.support(parts[1][0]), 1)
            rest = (head, parts[0], parts[1][1:]) if parts[1][1:] else parts[0][0]
            return sum(weight * self.at(rest, case | {parts[1][0]: x}) for x, weight in weights.items())
        if head == "root":
            return self.root(*parts[0])
        values = [self.at(part, case) for part in (parts[0] if parts[-1] == () else parts)]
        if head == "Beta" and PRIOR in case:
            return density(*values, case[PRIOR])
        if head != "*" and not all(map(defined, values)):
            return UNDEFINED
        return (LAWS.get(head) or FUNCTIONS[head])(*values)

    def root(self, polynomial, near):
        x, step = self.at(near, {}), Fraction(1, 10**80)
        for _ in range(10):
            here, there = (self.at(polynomial, {"x": x + shift}) for shift in (0, step))
            x = round(x - here * step / (there - here), 70)
        return x

    def given(self, events, case, rows):
        for event in events:
            named = event in self.variables
            rows = [row for row in rows if (row[0][event] == case[event] if named else self.at(event, row[0]))]
        return rows

    def measure(self, head, arguments, condition, case):
        if head == "quantile" and condition:
            arguments, condition = (*arguments, condition[-1]), condition[:-1]
        rows = self.given(condition, case, self.rows)
        if same(total := sum(weight for _, weight in rows), 0):
            return UNDEFINED
        if head == "P":
            width = quadrature()[case[PRIOR]] if PRIOR in arguments else 1
            return sum(weight for _, weight in self.given(arguments, case, rows)) / total / width
        masses = Counter()
        for world, weight in rows:
            masses[tuple(self.at(argument, world) for argument in arguments)] += weight / total
        if head == "mode":
            return {values for values, mass in masses.items() if same(mass, max(masses.values()))}
        if head == "quantile":
            return min(x for x, level in masses if sum(m for (y, _), m in masses.items() if y <= x) + SLACK > level)

        def mean(*columns):
            return sum(mass * math.prod(values[i] for i in columns) for values, mass in masses.items())

        def cov(i, j):
            return mean(i, j) - mean(i) * mean(j)

        if head == "Corr":
            return cov(0, 1) / FUNCTIONS["sqrt"](cov(0, 0) * cov(1, 1))
        return mean(0) if head == "E" else FUNCTIONS["sqrt"](cov(0, 0)) if head == "SD" else cov(0, -1)
