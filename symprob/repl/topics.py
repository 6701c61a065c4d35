"""What `:help` says. The indented lines of a topic run, in order, in an empty session."""

from __future__ import annotations

import io
from collections.abc import Mapping

from symprob.errors import InputError
from symprob.language.hints import did_you_mean
from symprob.language.symbols import SYMBOLS
from symprob.model.distributions.families import FAMILIES
from symprob.render.text.lines import Line
from symprob.repl.screen import Screen


def _families(*, needs_calculus: bool) -> str:
    return ", ".join(own.usage for own in FAMILIES.values() if own.needs_calculus == needs_calculus)


TOPICS = {
    "facts": """\
Any equation or inequality is a fact. Nothing is assumed that you do not say.
    P(s | m) = 0.5
    P(m) = 1/50000; P(s) = 5%
    P(a) = 2 P(b); 0.1 <= P(b) <= 0.3
    P(m | s)
A fact that contradicts the others is reported, and is not added.""",
    "events": """\
A new name is an event. Join events with ~ (not), & (and), or; | means given.
    P(rain) = 0.3; P(wind) = 0.4; P(rain & wind) = 0.2
    P(rain or wind)
    P(~rain | wind)
Set notation works too, and derivations follow yours.""",
    "questions": """\
A line that claims nothing is a question. `by` picks the method, and `assuming` adds a fact for one question.
    P(d) = 0.01; P(t | d) = 0.9; P(t | ~d) = 0.1
    P(d | t)
    :why 1
    P(D | t) by normalization
    P(t & u) assuming P(u | t) = 1/2""",
    "variables": """\
Declare a variable's values. Alone in P(...), it stands for each of them, so the answer has rows.
    Weather in {sunny, rain, snow}
    P(Weather) = <0.7, 0.2, 0.1>
    P(Weather | ~sunny)
    P(Weather = rain or snow)
The event `cavity` has the true-or-false variable `Cavity`.""",
    "independence": """\
Events are independent only if you say so. `exclusive A, B` and `partition A, B, C` rule out overlaps.
    P(d) = 0.001
    P(t1 | d) = P(t2 | d) = 0.99
    P(t1 | ~d) = P(t2 | ~d) = 0.05
    independent T1, T2 | D
    P(d | t1, t2)""",
    "tables": """\
A `joint` cell is P(row & column), a `counts` cell is a count, and a `conditional` cell is P(column | row). \
Enter starts a new line until the brace is closed.
    counts {
               pass, fail
      studied:   40,   10
      ~studied:  15,   35
    }
    P(studied | pass)""",
    "bounds": """\
When the facts do not settle a question, the answer is the range that they leave.
    P(a) = 0.6; P(b) = 0.7
    P(a & b)
    P(a & b) assuming independent a, b""",
    "proofs": """\
These work with symbols, and need no numbers. A false claim gets a counterexample.
    prove P(a or b) <= P(a) + P(b)
    prove P(a | b) = P(b | a)
    express P(a | b) using P(b | a), P(a), P(b)
    rewrite P(a & b) by product
    factor P(X, Y, Z) assuming X _|_ Y | Z""",
    "parameters": """\
A name in arithmetic is a parameter, and answers are formulas in it.
    P(d) = p; P(t | d) = 0.9; P(t | ~d) = 0.1
    P(d | t)
    P(d | t) assuming p = 1%""",
    "networks": """\
`network` states a Bayesian network's independences, and facts fill in its tables. `load "FILE.bif"` reads one.
    network Rain -> Wet, Hose -> Wet
    P(rain) = 0.2; P(hose) = 0.1
    P(wet | rain, hose) = 1; P(wet | rain, ~hose) = 0.9
    P(wet | ~rain, hose) = 0.8; P(wet | ~rain, ~hose) = 0
    P(rain | wet)
    P(Rain | wet) by elimination
    prove Rain _|_ Hose""",
    "distributions": f"""\
`~` gives a variable a distribution: {_families(needs_calculus=False)} or Draw. A Beta is for an unknown \
chance. `:help named` and `:help densities` have more. `:=` defines a variable from others.
    D1 ~ Uniform(1..6); D2 ~ Uniform(1..6); S := D1 + D2
    P(D1 = 6 | S >= 10)
    E[S]
    theta ~ Beta(2, 2); heads ~ Binomial(4, theta)
    P(theta | heads = 1)""",
    "named": f"""\
These have no list of values: {_families(needs_calculus=True)}. \
Where books differ, a word says which is meant: `sd` or `var`, `rate` or `scale`, `trials` or `failures`. \
`convention variance, trials, rate` says so once.
    X ~ Normal(100, sd = 15); N ~ Poisson(3); K ~ Geometric(1/6, trials)
    P(X > 130)
    quantile(X, 90%)
    mode(N)
    rate ~ Gamma(2, rate = 1); Goals ~ Poisson(rate)
    P(rate | Goals = 3)
    plot P(85 < X < 130)""",
    "densities": """\
State a density, a mass function or a distribution function with `for`. It integrates to 1, which may fix a \
constant. `P(Y)` names the distribution of Y, or else gives its formula.
    pdf(X = x) = c x^2 for 0 < x < 1
    P(X < 1/2)
    median(X)
    Y := X^3; P(Y)
    P(N = n) = 1/2^(n + 1) for n >= 0; E[N]
    pdf(U = u, V = v) = u + v for 0 < u < 1, 0 < v < 1
    plot P(U + V < 1)""",
    "counting": """\
`D[1..4]` is four variables. `Draw` takes them without putting back. `count`, `distinct` and `same` take a list.
    D[1..4] ~ Uniform(1..6)
    P(count(D[1..4] = 6) >= 1)
    Card[1..5] ~ Draw(cards)
    P(same(suit(Card[1..5])))
    C(5, 2) * 3!""",
    "moments": """\
A new capital name in `E`, `Var`, `SD`, `Cov` or `Corr` is a random variable, of which only what you state is known.
    E[X] = 2; Var[X] = 3; Var[Y] = 1
    E[(X + 1)^2]
    Var[X + Y]
    Var[X + Y] assuming independent X, Y""",
    "data": """\
These read a CSV file with a header row, such as one that a spreadsheet saves.
`data "FILE.csv"` makes each column a variable, and the rows' frequencies their joint distribution.
`learn "FILE.csv" smoothing 1` fills in the tables of your network by counting.
`documents "FILE.csv" smoothing 1` is naive Bayes on a column of categories and one of text; `has("word")` is then \
an event. This example uses it:
    :example spam""",
    "chains": """\
A Markov chain has a row for each state. `first` is the time of an event, and no start is assumed.
    markov X { up, down; up: 0.9, 0.1; down: 0.6, 0.4 }
    P(X[2] = up | X[0] = down)
    stationary(X)
    E[first(X[t] = down for t in 0..) | X[0] = up]
`:example chain` goes on to filtering and the likeliest path.""",
    "decisions": """\
A decision has no probability, and `U` gives the utility of each case. `H` is entropy, in bits.
    decision Plan in {insure, risk}; P(flood) = 0.1
    U(insure) = -150; U(risk, flood) = -1000; U(risk, ~flood) = 0
    best(Plan)
    VPI(Flood)
    H(Flood)
In a network, `P(y | do(x))` sets x whatever its causes.""",
    "pictures": """\
`tree`, `table` and `plot` draw a distribution, and `graph` draws the network. `venn` draws up to three events, and \
shades a probability. `of` counts cases. `:export FILE.pdf` typesets them.
    network D -> T
    P(d) = 0.01; P(t | d) = 0.9; P(t | ~d) = 0.1
    tree d, t of 1000
    table T, D of 1000
    venn d, t
    venn P(d | t) of 1000
    plot D | t
    graph""",
}
_KEYS = {
    "Tab": "complete a name, a word, a command or a symbol",
    "Up, Down": "earlier input, from this session and past ones",
    "Ctrl-R": "search earlier input",
    "Enter": "run the input, or start a new line if a bracket is open",
    "Alt-Enter": "start a new line",
    "Ctrl-C": "stop a calculation, or put the line aside",
    "Ctrl-D": "leave",
}


def table(screen: Screen, rows: Mapping[str, str]) -> list[Line]:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table.grid(padding=(0, 2))
    for name, text in rows.items():
        grid.add_row(Text(name), Text(text))
    output = io.StringIO()
    Console(file=output, width=screen.writer.width - 2, color_system=None, force_jupyter=False).print(grid)
    cut = max(map(len, rows))
    return [[("  " + line[:cut], "question"), (line[cut:], "")] for line in output.getvalue().splitlines()]


def page(screen: Screen, topic: str, usages: Mapping[str, str]) -> list[Line]:
    """`usages` has each command with its summary."""
    known = [*TOPICS, "commands", "keys"]
    if topic in TOPICS:
        return _prose(screen, TOPICS[topic])
    if topic == "keys":
        symbols = ", ".join(f"\\{name}" for name in list(SYMBOLS)[:12])
        return [*table(screen, _KEYS), *_prose(screen, f"Tab turns these into symbols: {symbols}, and Greek letters.")]
    if topic in ("", "commands"):
        more = f"Type a fact, such as `P(a) = 0.3`, or a question, such as `P(~a)`.\nTopics: {', '.join(known)}."
        return [*table(screen, usages), [], *_prose(screen, more)]
    if own := {usage: text for usage, text in usages.items() if usage.split()[0] == ":" + topic.removeprefix(":")}:
        return table(screen, own)
    hint = did_you_mean(topic, known) or f"; the topics are {', '.join(known)}"
    raise InputError(f"there is no help on `{topic}`{hint}")


def _prose(screen: Screen, text: str) -> list[Line]:
    lines: list[Line] = []
    for line in text.split("\n"):
        lines += [[(line, "question")]] if line.startswith(" ") else [[(part, "")] for part in screen.wrap(line)]
    return lines
