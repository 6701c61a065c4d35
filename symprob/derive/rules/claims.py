"""The rules that only claims need: inequalities, and remarks, which show only their words."""

from __future__ import annotations

from collections.abc import Sequence

from symprob.derive.rules.table import plain_rule
from symprob.terms.derivations import Derivation, Rule
from symprob.terms.events import TRUE
from symprob.terms.expressions import Prob
from symprob.terms.facts import Fact
from symprob.terms.outcomes import Words

at_least_zero = plain_rule("axiom", "", "P(a) >= 0")
at_most_one = plain_rule("axiom", "", "P(a) <= 1")
monotonicity = plain_rule("axiom", "", "P(a & b) <= P(a)")
boole = plain_rule("addition", "Boole's inequality", "P(a or b or c) <= P(a) + P(b) + P(c)")
bonferroni = plain_rule("addition", "Bonferroni's inequality", "P(a & b & c) >= P(a) + P(b) + P(c) - 2")
two_sides = plain_rule("given", "")
conclusion = plain_rule("given", "")


def remark(rule: Rule, words: Words, facts: Sequence[Fact] = ()) -> Derivation:
    return Derivation(Prob(TRUE), [rule.to(Prob(TRUE), words=words, facts=tuple(facts), is_remark=True)])
