"""Faults put in on purpose. The gate must catch each."""

import json
import re
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules, walk_packages

import pytest
import sympy
from flint import fmpq
from support import last

import symprob
from symprob.answers import outcomes, refutations
from symprob.cli.main import main
from symprob.derive import layout, rules
from symprob.derive.processes import lines
from symprob.derive.rules import general, methods, probability
from symprob.derive.rules.table import meanings
from symprob.derive.strategies import STRATEGIES, by_name
from symprob.model.methods import METHODS
from symprob.solve.advice import witnesses
from symprob.terms.derivations import Derivation, Rule, in_full
from symprob.terms.events import negation
from symprob.terms.expressions import Call, Compound, Expect, Number, Over, Prob, Product, Ratio, Sum
from symprob.terms.printer import Printer

TEST = "P(d) = 0.1; P(t | d) = 0.9; P(t | ~d) = 0.2; "
TWICE = TEST + "P(u | d) = 0.7; P(u | ~d) = 0.4; independent T, U | D; "
CHAIN = "network A -> B -> C -> D -> E; P(a) = 0.3; " + "".join(
    f"P({y} | {x}) = 0.8; P({y} | ~{x}) = 0.{n}; " for n, x, y in zip((1, 2, 3, 4), "abcd", "bcde", strict=True)
)
DICE = "X ~ Uniform(1..6); Y ~ Uniform(1..6); "
COIN = "t ~ Beta(2, 3); X ~ Bernoulli(t); Y ~ Binomial(n, t); "
MOMENTS = "E[X] = 2; Var[X] = 3; E[Y] = 1; Var[Y] = 4; "
NAMED = {name: by_name(name) for name, method in METHODS.items() if method.strategy}
PROGRAMS = [
    TEST + "P(d | t)",
    TEST + "P(D | t)",
    TEST + "P(d & t)",
    *(
        f"{TWICE}P(d | t, u) by {method}"
        for method in NAMED
        if NAMED[method].module not in ("elimination", "openers", "messages")
    ),
    TWICE + "P(t & u)",
    CHAIN + "P(A | e) by elimination",
    CHAIN + "P(E)",
    "X[0] ~ Bernoulli(0.5); for t in 1..7: X[t] ~ Bernoulli(0.7 if X[t-1] = 1 else 0.2)\nP(X[0] | X[7] = 1)",
    CHAIN + "P(c | b, a)",
    CHAIN + "P(a | b)",
    CHAIN + "P(c | b)",
    DICE + "P(X + Y = 5)",
    DICE + "E[2X + Y]",
    DICE + "E[X^2]",
    DICE + "mode(X | X + Y > 9)",
    DICE + "quantile(X, 40%)",
    DICE + "hdi(X | X > 2, 50%)",
    "X[1..3] ~ Bernoulli(0.3); P(sum(X[1..3]) = 3)",
    "X[1..9] ~ Bernoulli(0.3); P(sum(X[1..9]) = 4)",
    "X ~ Uniform(1..3); Y ~ Bernoulli(X/4); Z ~ Binomial(X, 1/3); P(Y + Z > 0)",
    "X ~ Uniform(1..3); Y ~ Uniform(1..3); Z ~ Binomial(X, 1/3); P(Y + Z = 2 | X = 2)",
    "X in 1..3; P(X) = <0.2, 0.4, 0.4>; sum(X * P(X) for X)",
    "X ~ Binomial(n, p); P(X = 2)",
    "X ~ Binomial(n, 1/3); P(X > 0)",
    COIN + "P(t | X = 1)",
    COIN + "P(t < 1/2 | X = 1)",
    COIN + "E[Y]",
    COIN + "low := t < 1/2; P(low)",
    "X ~ Binomial(n, p); Var[X]",
    MOMENTS + "E[(X + 1)^2]",
    MOMENTS + "Var[2X + 1]",
    MOMENTS + "Cov[X, X]",
    MOMENTS + "Cov[X, Y] = 1; E[X Y]",
    MOMENTS + "Cov[X, Y] = 1; Var[X - Y]",
    MOMENTS + "Cov[X, Y] = 1; Cov[X + Y, Y]",
    MOMENTS + "independent X, Y; E[X Y]",
    MOMENTS + "independent X, Y; Cov[X, Y]",
    MOMENTS + "independent X, Y; Var[X + Y]",
    "SD[X] = 2; SD[Y] = 3; Corr[X, Y] = 0.5; Var[X + Y]",
    "E[X] = 2; E[X^2] = 5; Var[X]",
    "P(a) = 0.3; E[X | a] = 1; E[X | ~a] = 5; E[X]",
    "E[(X + 1)^2] = 10; E[(X - 1)^2] = 6; E[X]",
    "P(a) = p; P(b | a) = 1/2; P(b | ~a) = 1/2; P(b)",
    "P(a) = 0.2; P(a & ~a)",
    "P(a) = 0.2; P(a or ~a)",
    "P(a) = 0.2; P(b) = 1; P(a & b)",
    "P(a) = P(~a); P(a)",
    "P(a) = 0.2; P(~a)",
    "P(a & b) = 0.2; P(~(~a or ~b))",
    "P(a or b) = 0.2; P(~a & ~b)",
    "P(a) = 0.2; P(b) = 0.3; exclusive a, b; P(a or b)",
    "P(a) = 0.2; P(b) = 0.3; P(a & b) = 0.1; P(a or b)",
    "P(a) = 0.2; P(b) = 0.3; P(a or b) = 0.4; P(a & b)",
    "P(a & b) = 0.1; P(b) = 0.3; P(a or b) = 0.4; P(a)",
    "P(a or b) = 0.5; P(b) = 0.2; exclusive a, b; P(a)",
    "P(a & b) = 0.1; P(a | b) = 0.4; P(b)",
    "P(a & b) = 0.1; P(a) = 0.4; P(a & ~b)",
    "P(a & b) = 0.1; P(a & ~b) = 0.3; P(a)",
    "P(b) = 0.5; P(a & b) = 0.1; P(a | ~b) = 0.3; P(a)",
    "independent A, B; P(a) = 0.2; P(b) = 0.4; prove P(a) < P(b)",
    "P(a) = 0.2; P(b) = 0.4; prove 2 P(a) = P(b)",
    "X ~ Binomial(20, 0.3); P(X > 0)",
    "P(a) = 0.4; P(b) = 0.3; P(a | b) = 0.6; P(a | ~b)",
    "P(a) = 0.4; independent a, b; P(a & b) = 0.1; P(b)",
    "P(a) = 0.4; independent a, b; P(a | b)",
    "joint { a, ~a; b: 0.1, 0.2; ~b: 0.3, 0.4 }; P(a | b)",
    "P(a | b) = 2/5; P(b | a) = 1/3; P(a or b) = 4/5; P(a)",
    "independent A, B, C; P(A or B) = 0.6; P(A or C) = 0.68; P(B or C) = 0.8; P(A)",
    "P(a) >= 0.3; P(a) <= 0.3; P(~a)",
    "t ~ Beta(1/2, 2); P(t < 1/4)",
    "prove P(a & b) <= P(a)",
    "prove P(a) P(~a) <= 1/4",
    "prove A ⊥ B | C, D assuming A ⊥ B, D | C",
    "factor P(A, B, C)",
    "rewrite P(a | b) by normalization",
]
# Further programs, one a line.
PROGRAMS += (
    line
    for path in sorted(Path(__file__).with_name("programs").glob("*.txt"))
    for line in path.read_text().splitlines()
)
RULES = {
    f"{module.__name__.rpartition('.')[2]}.{name}": rule
    for module in (import_module(f"{rules.__name__}.{found.name}") for found in iter_modules(rules.__path__))
    for name, rule in vars(module).items()
    if isinstance(rule, Rule)
} | {f"methods.{word}": rule for word, rule in methods.locating.items()}
LISTED = {f"{strategy.module}.{strategy.function}": strategy for strategy in (*STRATEGIES, *NAMED.values())}
CAUGHT = r"a line says|the derivation ends in|the solver does not agree"


def spoilt(term):
    """The same shape, so that the layout takes it, with the last part wrong."""
    if isinstance(term, Number):
        return Number(term.value + fmpq(1, 7))
    if isinstance(term, Prob) and not Prob(term.event).row_variables:
        return Prob(negation(term.event), term.given)
    if isinstance(term, Compound) and not isinstance(term, Over) and getattr(term, "name", None) != "set":
        return term.func(*term.args[:-1], spoilt(term.args[-1]))
    if isinstance(term, Call):
        return Call(*term.args[:-1])
    if isinstance(term, Expect):
        return Product(Number(fmpq(2)), term)
    return Sum(term, Number(fmpq(1, 7)))


def fault_in(text):
    for answer in symprob.Model().run(text):
        answer.verify()
        if answer.fault:
            return answer.fault
    return ""


@pytest.fixture(scope="module")
def users():
    """For each rule and each strategy, the programs that it has a line in."""
    found, step, line = {}, layout._Page.step, lines.line
    for module in walk_packages(symprob.derive.__path__, "symprob.derive."):  # None may import a patched strategy.
        import_module(module.name)

    def note(page, goal, rewrite, *rest, **options):
        found.setdefault(rewrite.rule, {})[text] = None
        return step(page, goal, rewrite, *rest, **options)

    def note_line(goal, term, rule, *words, **options):
        found.setdefault(rule, {})[text] = None
        return line(goal, term, rule, *words, **options)

    def noting(listed):
        function = getattr(module := import_module(f"symprob.derive.strategies.{listed.module}"), listed.function)

        def strategy(goal, context, **options):
            if derivation := function(goal, context, **options):
                found.setdefault(listed, {})[text] = None
            return derivation

        return module, listed.function, strategy

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(layout._Page, "step", note)
        patch.setattr(lines, "line", note_line)
        for listed in LISTED.values():
            patch.setattr(*noting(listed))
        for text in PROGRAMS:
            for answer in symprob.Model().run(text):  # A later part may use the steps of those before it.
                assert answer.steps and all(line.is_checked for line in answer.steps), text
                assert {line.rule for line in in_full(answer.steps)} <= {*meanings()}, text
    return found


def test_every_rule_is_in_the_table():
    assert set(RULES.values()) == set(import_module("symprob.derive.rules.table").all_rules())


@pytest.mark.parametrize("name", RULES)
def test_a_corrupt_rule_is_caught(name, users, monkeypatch):
    rule, step, line = RULES[name], layout._Page.step, lines.line

    def corrupt(page, goal, rewrite, *rest, **options):
        if rewrite.rule is rule:
            rewrite = rewrite._replace(expression=spoilt(rewrite.expression))
        return step(page, goal, rewrite, *rest, **options)

    def corrupt_line(goal, term, own, *words, **options):
        return line(goal, spoilt(term) if own is rule else term, own, *words, **options)

    monkeypatch.setattr(layout._Page, "step", corrupt)
    monkeypatch.setattr(lines, "line", corrupt_line)
    for text in list(users[rule])[:2]:
        assert re.match(CAUGHT, fault := fault_in(text)), (text, fault)


@pytest.mark.parametrize("name", LISTED)
def test_a_corrupt_strategy_is_caught(name, users, monkeypatch):
    listed = LISTED[name]
    module = import_module(f"symprob.derive.strategies.{listed.module}")
    sound = getattr(module, listed.function)

    def corrupt(goal, context, **options):
        if (found := sound(goal, context, **options)) is None:
            return None
        wrong = general.algebra(spoilt(layout.last_line(found, context.names, context.definitions)))
        return Derivation(goal, [wrong._replace(premises=(found,))])

    monkeypatch.setattr(module, listed.function, corrupt)
    for text in list(users[listed])[:2]:
        assert re.match(CAUGHT, fault := fault_in(text)), (text, fault)


@pytest.mark.parametrize(
    "text",
    [
        TEST + "P(d | t)",
        TEST + "P(D | t) by bayes",
        "express P(a | b) using P(b | a), P(a), P(b)",
        "rewrite P(a | b) by bayes",
        "P(a | b) = P(a); prove P(b | a) = P(b)",
    ],
)
def test_bayes_rule_without_its_prior_is_never_printed(text, monkeypatch):
    sound = probability.bayes.apply

    def without_prior(*arguments):
        line = sound(*arguments)
        (likelihood, _), evidence = line.expression.args[0].args, line.expression.args[1]
        return line._replace(expression=Ratio(likelihood, evidence), nonzero=())

    monkeypatch.setattr(probability.bayes, "apply", without_prior)
    assert re.match(CAUGHT, fault := fault_in(text)), fault


def test_a_false_reason_is_caught(monkeypatch):
    normalization = import_module("symprob.derive.arithmetic")._normalization

    def wrong_alpha(goal, weights):
        line = normalization(goal, weights)
        return line._replace(words=(replace(line.words[0], right=Number(fmpq(3))),))

    monkeypatch.setattr("symprob.derive.arithmetic._normalization", wrong_alpha)
    assert "α = 3" in fault_in(TEST + "P(D | t)")


def test_a_line_that_loses_its_brackets_is_caught(monkeypatch):
    monkeypatch.setattr(Printer, "bracket", lambda _, text: text)
    assert "reads back as" in fault_in("P(a) = p + q; P(~a)")


@pytest.mark.parametrize(
    ("module", "text"),
    [(witnesses, "P(a) = 0.3; P(b) = 0.4; P(a & b)"), (refutations, "P(a) = 0.3; prove P(a & b) = 0")],
)
def test_a_witness_that_breaks_a_fact_is_caught(module, text, monkeypatch):
    sound = witnesses.as_witness

    def evened_out(*arguments):
        witness = sound(*arguments)
        share = sympy.Rational(1, len(witness.atoms))
        return witness._replace(atoms=tuple(atom._replace(probability=share) for atom in witness.atoms))

    monkeypatch.setattr(module, "as_witness", evened_out)
    assert fault_in(text).startswith("a witness breaks")


@pytest.fixture
def wrong_complement(monkeypatch):
    monkeypatch.setattr(probability.complement, "apply", lambda prob, others: Prob(others[0], prob.given))


def test_python_raises_where_the_steps_are_read(wrong_complement):
    answer = last("P(a) = 0.2; P(~a)")
    assert answer.value == sympy.Rational(4, 5)
    with pytest.raises(symprob.InternalError):
        _ = answer.steps


@pytest.mark.parametrize("form", ["text", "json", "markdown"])
def test_the_other_answers_of_a_file_still_appear(form, wrong_complement, capsys):
    status = main(["run", "--format", form, "-e", "P(a) = 0.2; P(b) = 0.6", "-e", "P(~a)", "-e", "P(b)"])
    printed = capsys.readouterr().out
    assert status == 70 and "internal error" in printed and "0.8" not in printed
    if form == "json":
        first, second = json.loads(printed)["results"]
        assert first["status"] == "unknown" and "value" not in first and first["internal_error"]
        assert second["value"] == "3/5" and second["steps"]
    else:
        assert "given" in printed


def test_a_crash_is_a_fault_of_one_question(monkeypatch):
    monkeypatch.setattr(outcomes.Solver, "judge", lambda *_: [][0])
    assert last("P(a) = 0.2; P(a)").fault.startswith("IndexError")


def test_a_line_that_is_too_much_work_says_so(monkeypatch):
    gate = import_module("symprob.answers.gate")
    monkeypatch.setattr(gate, "_EFFORT_A_LINE", 0)
    monkeypatch.setattr(gate, "_EFFORT_FOR_ARITHMETIC", 0)
    assert "[not checked]" in str(last(TEST + "P(d | t)"))


@pytest.mark.parametrize("rule", [rule for rule in RULES.values() if rule.formula], ids=lambda rule: rule.formula)
def test_the_formula_of_each_rule_is_true(rule):
    assert last(f"prove {rule.formula}").status == "proved"
