"""The tables of methods, strategies and rules agree with the code that they name."""

from importlib import import_module

import pytest
from support import last

from symprob.derive.rules import probability
from symprob.derive.rules.table import plain_rule
from symprob.derive.strategies import STRATEGIES, by_name
from symprob.model.methods import METHODS, methods_for
from symprob.terms.derivations import Rule

NAMED = [by_name(name) for name, method in METHODS.items() if method.strategy]
REWRITTEN = {
    "complement": "P(~a)",
    "addition": "P(a or b)",
    "definition": "P(a | b)",
    "product": "P(a & b)",
    "chain": "P(a & b & c)",
    "bayes": "P(a | b)",
    "total": "P(a)",
    "independence": "P(c & d)",
    "normalization": "P(a | b)",
}


@pytest.mark.parametrize("listed", [*STRATEGIES, *NAMED], ids=lambda listed: f"{listed.module}.{listed.function}")
def test_each_strategy_is_where_its_entry_says(listed):
    assert callable(getattr(import_module(f"symprob.derive.strategies.{listed.module}"), listed.function))


def test_a_rule_needs_a_meaning():
    with pytest.raises(ValueError, match="no meaning"):
        plain_rule("unheard-of", "")


def test_rewrite_takes_the_names_of_the_rules_of_probability():
    names = {rule.name for rule in vars(probability).values() if isinstance(rule, Rule)}
    assert names - {"axiom", "logic", "enumeration", "graphoid"} == {*methods_for("rewrite")}


@pytest.mark.parametrize("name", methods_for("rewrite"))
def test_rewrite_applies_each_rule_that_it_takes(name):
    answer = last(f"P(a | b) = 0.2; P(a | ~b) = 0.4; independent c, d; rewrite {REWRITTEN[name]} by {name}")
    assert [step.rule for step in answer.steps] == [name]


def test_an_alias_may_come_anywhere_in_a_list_of_rules():
    steps = last("rewrite P(a & b) by product, normalisation").steps
    assert [step.rule for step in steps] == ["product", "normalization"]
