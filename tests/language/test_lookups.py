"""The short way to read `P(X | A = a)` gives what the parser and the reader give, or nothing."""

from random import Random

import symprob
from symprob.errors import Source
from symprob.language import statements
from symprob.language.lookups import read_lookup
from symprob.language.parser import parse

MODEL = """
Sky in {sunny, "a = b, c", given_, of, Die, True}; Die in 1..3; "in" in {a, b}; "true" in {a, c}; "Two words" in {a, b}
network Sky -> Wet, Die, "in", "Two words", cold
P(sunny) = 0.5; P(Loose | other) = 0.1; n = 2
theta ~ Beta(1, 1); K ~ Binomial(2, theta); M ~ Binomial(m, 0.5)
high := Die > 1
"""
PAIRS = {
    "Sky": ["sunny", '"sunny"', '"a = b, c"', "given_", "of", '"of"', "Die", "True", "true"],
    "Die": ["1", '"2"', "03", "n", "Sky", "1e0", "4"],
    **{name: ["a", "b"] for name in ("in", '"in"', "true", '"true"', '"Two words"', "Nothing", "sunny")},
    **{
        name: ["true", "false", "True", "1"]
        for name in ("Wet", "wet", "cold", "Cold", "Loose", "Other", "high", "High")
    },
    **{name: ["1", "k"] for name in ("theta", "K", "M", "n")},
}


def random_question(random):
    def name():
        return random.choice(["Sky", "Die", "Wet", random.choice(list(PAIRS))])

    def pair():
        return (left := name()) + random.choice(["=", " = "]) + random.choice(PAIRS[left])

    given = "".join(
        random.choice([", ", ",", " & "] if i else ["|", " | "]) + pair() for i in range(random.randrange(4))
    )
    return f"P({random.choice([name, pair])()}{given})"


def described(question):
    knowledge = question.knowledge
    return vars(question) | {"knowledge": (vars(knowledge.names), knowledge.facts)}


def test_it_agrees_with_the_long_way_whenever_it_reads_a_question():
    knowledge, random, read = symprob.Model(MODEL).knowledge, Random(0), 0
    for _ in range(5000):
        source = Source(random_question(random))
        if short := read_lookup(knowledge, source):
            (statement,) = parse(source, knowledge.names.parameters)
            assert described(short) == described(statements.ask(knowledge, statement)), source.text
            read += 1
    assert 500 < read < 4500


def test_a_copy_shares_no_later_fact():
    model = symprob.Model("network A -> B; P(a) = 1/2; P(b | a) = 1/3")
    earlier, twin = model.ask("P(b)"), model.copy()
    model.take(next(model.statements("P(b | ~a) = 1/3")))
    twin.tell("P(b | ~a) = 1")
    assert [str(m.ask("P(b)").value) for m in (model, twin)] == ["1/3", "2/3"]
    assert earlier.status == "undetermined"
    assert earlier.needs
