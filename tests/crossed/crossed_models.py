"""Random models that mix features, each with distributions that fit it."""

import itertools
import random
import re
from fractions import Fraction
from typing import NamedTuple

from crossed_oracle import CUT, PRIOR, Joint, defined

CHANCES = ["1/2", "1/3", "2/3", "1/4", "3/4", "1/5", "1/2", "2/5", "0", "1"]
GRID = {"n": "0 1 2 3 2 3", "u": "1 2 3", "c_1": "1/4 1/8"}
METHODS = ["bayes", "normalization", "enumeration", "elimination", "odds", "updating", "frequencies"]


class Node(NamedTuple):
    name: str
    law: str  # It may use parameters h0, h1, … that symprob is never shown.
    kind: str = "stated"  # "network": only its parents are stated. "input": not even those.
    top: int | None = None  # The largest value of a count.


def names_in(text):
    return list(dict.fromkeys(re.findall(r"\b(?:[a-zA-DF-OQ-Z]|h\d+|c_1)\b(?!\()", text)))


class Problem:
    """`statements` go to symprob. The oracle has `nodes`, the `facts`, and table `entries`, which may be idle."""

    def __init__(self, family, seed):
        self.chance = random.Random(f"{family} {seed}")
        self.nodes, self.statements, self.facts, self.entries = [], [], [], []
        self.events, self.numbers, self.unshown = [], [], (f"h{i}" for i in itertools.count())
        self.letters = self.pick([], ["p"], ["p", "1 - p", "p/2"], ["p", "q"], ["p", "q", "p * q"])
        self.parameters = {}
        getattr(self, family)()
        self.shown = [name for name in names_in(" ".join(self.statements)) if name in self.parameters]
        late = [self.fact() for _ in range(self.chance.randint(1, 6) if family == "moments" else self.pick(0, 0, 1, 2))]
        late = [fact for fact in dict.fromkeys(late) if fact]
        self.facts += late
        self.assumed = [late.pop()] if late and self.maybe(0.3) else []
        self.statements += late
        self.question = self.ask()
        self.method = f" by {self.pick(*METHODS)}" if re.fullmatch(r"P\(.*\|.*", self.question) and self.maybe() else ""

    def text(self, statements=None):
        question = self.question + self.method + "".join(f" assuming {fact}" for fact in self.assumed)
        return "; ".join([*(self.statements if statements is None else statements), question])

    def distributions(self):
        """The one that the facts came from, and others that fit them, often on an edge."""
        chance, first = random.Random(0), self.truth.parameters
        tried = [{k: self.setting(k, chance) if chance.random() < 0.6 else v for k, v in first.items()} for _ in "1234"]
        others = [Joint.of(self.nodes, new) for i, new in enumerate(tried) if new not in [first, *tried[:i]]]
        return [self.truth, *(joint for joint in others if all(all(joint.verdicts(fact)) for fact in self.facts))]

    def pick(self, *options):
        return self.chance.choice(options)

    def maybe(self, chance=0.5):
        return self.chance.random() < chance

    def setting(self, name, chance=None):
        options = GRID[name].split() if name in GRID else CHANCES + ["0", "1"] * bool(chance)
        return Fraction((chance or self.chance).choice(options))

    def add(self, node, statement=None, event=False):
        self.nodes.append(node)
        new = [name for name in names_in(node.law) if name[0] in "cnupqh" and name not in self.parameters]
        self.parameters |= {name: self.setting(name) for name in new}
        self.truth = Joint.of(self.nodes, self.parameters)
        self.statements += [statement] if statement else []
        (self.events if event else self.numbers).append(node)

    def state(self, fact, among):
        self.statements.append(fact)
        among.append(fact)

    def tables(self):
        self.network(self.pick(2, 2, 3))
        self.draws(self.pick(0, 1, 2))

    def counts(self):
        self.draws(self.pick(2, 3, 3))
        if self.nodes[0].law.startswith("Uniform") and self.maybe(0.4):
            self.add(Node("F", "Flip(c_1 * (X + 1))", "input"), event=True)
            self.state("P(f | X) ∝ X + 1", self.facts)

    def sizes(self):
        law = self.pick(*[f"Binomial(n, {self.share()})"] * 4, "Uniform(0..n)", "Hypergeometric(n + 2, n, 2)")
        # Little is known below a variable of unknown size, so most other draws come first.
        self.draws(before := self.pick(0, 0, 0, 1, 1), ["n"], define=False)
        self.add(Node("W", law), f"W ~ {law}")
        self.draws(int(not before and self.maybe(0.15)), ["n"])

    def priors(self):
        law = f"Beta({self.pick(1, 2, 3, 'u')}, {self.pick(1, 2, 3)})"
        self.add(Node(PRIOR, law), f"{PRIOR} ~ {law}")
        self.letters = [*self.letters[:1], *[PRIOR] * 5, f"1 - {PRIOR}"]
        law = self.pick(f"Bernoulli({PRIOR})", f"Binomial(2, {PRIOR})")
        self.add(Node("W", law, top=1 + ("2" in law)), f"W ~ {law}")
        self.draws(self.pick(0, 1, 1, 2))

    def moments(self):
        self.network(self.pick(0, 0, 1))
        tied = self.maybe()
        for name in "VW"[: self.pick(1, 2, 2)]:
            pools = [f"{{{', '.join(self.pick('-1', '0', '1', '2', '3', '1/2') for _ in 'abc')}}}" for _ in "ab"]
            law = f"{pools[0]} if {self.event()} else {pools[1]}" if tied and self.nodes else pools[0]
            self.add(Node(name, f"Uniform({law})", "input"), f"{name} in Real")
        if not tied and len(self.numbers) == 2:
            self.state("independent V, W", self.facts)
        self.draws(int(self.maybe(0.1)))

    def network(self, size):
        kind = self.pick("network", "network", "input") if size > 1 else "input"
        parents = {name: [other for other in "ABD"[:i] if self.maybe(0.7)] for i, name in enumerate("ABD"[:size])}
        if kind == "network":
            links = [f"{other} -> {name}" for name in parents for other in parents[name]]
            self.statements += [f"network {link}" for link in links + [n for n in parents if n not in "".join(links)]]
        gaps = self.pick(0, 0, 0.3)
        for name, above in parents.items():
            law = "0"
            for row in itertools.product(*([other.lower(), f"~{other.lower()}"] for other in above)):
                entry = next(self.unshown) if self.maybe(gaps) and (row or kind == "network") else self.share()
                if kind == "input" and row:
                    entry = next(self.unshown)
                elif entry[0] != "h":
                    self.state(f"P({name.lower()}{' | ' * bool(row)}{', '.join(row)}) = {entry}", self.entries)
                law = f"{entry} if {' & '.join(row) or 'true'} else {law}"
            if kind == "input" and above:
                self.state(f"P({name.lower()}) >= 0", self.facts)
            self.add(Node(name, f"Flip({law})", kind), event=True)

    def draws(self, count, sizes=(), define=True):
        for name in "XYZ"[:count]:
            small = [node for node in self.numbers if node.top is not None]
            size, top = self.pick(("2", 2), ("3", 3), *((n.name, n.top) for n in small), *((n, None) for n in sizes))
            if self.listed() and self.maybe(0.15):
                size, top = f"({self.pick(0, 1)} if {self.event()} else 2)", 2
            law, top = self.pick(
                *[(f"Bernoulli({self.argument(small)})", 1), (f"Binomial({size}, {self.argument(small)})", top)] * 2,
                (f"Uniform({self.pick(0, 1) if size.isdigit() else 0}..{size})", top),
                (f"Hypergeometric({self.pick(3, 4, 5)}, {size}, {self.pick(1, 2, 3)})", 3),
            )
            self.add(Node(name, law, top=top), f"{name} ~ {law}")
            if name == "X" and self.maybe(0.25):
                event = self.event()
                self.add(Node("G", f"Is({event})"), f"g := {event}", event=True)
        # The oracle can compare a continuous variable only with CUT, so none is defined.
        if self.numbers and define and self.maybe(0.35) and PRIOR not in names_in(term := self.term()):
            self.add(Node("S", f"Is({term})"), f"S := {term}")

    def share(self):
        return self.pick(*self.letters) if self.letters and self.maybe(0.6) else self.pick(*CHANCES)

    def argument(self, counts):
        if counts and self.maybe(0.25):
            name, _, _, top = self.pick(*counts)
            return self.pick(f"{name}/{top}", f"1/({name} + 1)", f"{self.pick('p', '1/2')} * {name}/{top}")
        return f"{self.share()} if {self.event()} else {self.share()}" if self.nodes and self.maybe() else self.share()

    def listed(self):
        return [node.name for node in self.nodes if node in self.events or node.top is not None]

    def variable(self):
        return self.pick(*self.listed() or [node.name for node in self.nodes])

    def event(self, joined=0.2):
        if self.maybe(joined):
            return f"({self.event(0)} {self.pick('&', '&', 'or', 'or', 'xor', '=>')} {self.event(0)})"
        node = self.pick(*self.nodes)
        if node in self.events:
            return self.pick("", "~") + node.name.lower()
        if node.name == PRIOR:
            return f"{PRIOR} {self.pick('<', '>')} {CUT}" if self.maybe(0.4) else self.event(0)
        others = [other.name for other in self.numbers if other.name not in (node.name, PRIOR)]
        sign = self.pick("=", "=", "=", "!=", "<", "<=", ">", ">=")
        left = f"{node.name} + {self.pick(*others)}" if others and self.maybe(0.1) else node.name
        values = [value for value in self.truth.support(node.name) if value.denominator < 3] or [1]
        if others and self.maybe(0.1):
            return f"{left} {sign} {self.pick(*others)}"
        return f"{left} {sign} {self.pick(*values, *[] if '=' in sign else [0, 1, 2])}"

    def term(self):
        if not self.numbers:
            return f"({self.pick(2, 3)} if {self.event()} else -1)"
        x, y = (self.pick(*self.numbers).name for _ in "xy")
        plain = [x, x, x, f"{x} + {y}", f"2 * {x} - {y}", f"{x} * {y}", f"{x}^2", f"1 - 3 * {x}"]
        odd = [f"max({x}, {y})", f"abs({x} - 1)", f"({x} if {self.event()} else -1)", f"exp({x})", f"2^{x}"]
        return self.pick(*odd) if self.maybe(0.2) and PRIOR not in (x, y) else self.pick(*plain)

    def condition(self, chance=0.5):
        if not self.maybe(chance):
            return ""
        given = ", ".join(self.event() for _ in range(self.pick(1, 1, 2)))
        return f" | {given}" if self.truth.value(f"P({given})") or self.maybe(0.2) else self.condition(chance)

    def quantity(self):
        if self.maybe(0.25 if self.numbers and self.numbers[0].kind == "input" else 0.55):
            return f"P({self.event()}{self.condition()})"
        inner = f"{self.pick('E', 'E', 'Var')}[{self.term()} | {self.variable()}]"
        head, body = self.pick(
            *[("E", self.term()), ("Var", self.term())] * 3, *[(self.pick("E", "Var"), inner)] * bool(self.listed())
        )
        if self.maybe(0.2):
            head, body = "Cov", f"{self.term()}, {self.term()}"
        return f"{head}[{body}{self.condition(0.25)}]"

    def relation(self, left, signs):
        """A true comparison with a number, if the value is a short fraction."""
        value, sign = self.truth.value(left), self.pick(*signs)
        if not defined(value) or value.denominator > 10**6:
            return None
        return f"{left} {sign} {value + Fraction({'<': 1, '>': -1}.get(sign, 0), 4)}"

    def fact(self):
        signs = ["="] * 8 + ["<=", ">=", "<", ">"]
        if self.shown and self.maybe():
            return self.relation(self.pick(*self.shown), signs)
        if reals := [node.name for node in self.numbers if node.kind == "input"]:
            x, y = self.pick(*reals), self.pick(*reals)
            usual = [f"E[{x}]", f"E[{y}]", f"Var[{x}]", f"Var[{y}]", f"E[{x} * {y}]", f"Cov[{x}, {y}]"]
            usual += [f"P({x} >= {min(self.truth.support(x))})", f"E[{x}{self.condition(1)}]"]
            return self.relation(self.pick(*usual, *usual[:4], self.quantity()), ["="] * 12 + signs)
        return self.relation(self.quantity(), signs)

    def ask(self):
        x, y, quantity = self.variable(), self.variable(), self.quantity()
        if self.maybe(0.2):
            claims = [
                self.relation(quantity, ["=", "<=", ">="]),
                f"{quantity} {self.pick('=', '<=')} {self.quantity()}",
            ]
            independence = f"independent {x}, {y}{self.pick('', f' | {self.variable()}')}"
            return "prove " + self.pick(*filter(None, claims), *[independence] * (x != y))
        if self.listed() and self.maybe(0.3):
            given = self.condition()
            asked = [f"P({x}{given})", f"P({x}{given})", f"mode({x}{given})", f"E[{self.term()} | {x}]"]
            asked += [f"P({x}, {y}{given})", f"mode({x}, {y}{given})", f"P({x} | {y})"] * (x != y)
            asked += [f"quantile({x}{given}, {self.pick(25, 50, 75)}%)"] * (x in "WXYZ")
            return self.pick(*asked, *[f"P({PRIOR} | {x} = 1)"] * (self.nodes[0].name == PRIOR and x in "WXYZ"))
        rare = [*self.shown, f"{quantity} / {self.quantity()}", f"{quantity} - {self.quantity()}", f"SD[{self.term()}]"]
        return self.pick(*rare) if self.maybe(0.15) else quantity
