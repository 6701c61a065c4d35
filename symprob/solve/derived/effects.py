"""The effect of an intervention: from the tables that it leaves, or else by a formula in what can be observed."""

from __future__ import annotations

from collections.abc import Sequence

from symprob.model.causes import Formula, Intervention, in_effects
from symprob.model.cpts import Cpts
from symprob.solve.derived.judges import DecidedError, Judge, Meaning, NewJudge
from symprob.terms.derived import Effect
from symprob.terms.expressions import Expr, Over, probabilities, rewrite
from symprob.terms.facts import Fact
from symprob.terms.nodes import Distributed, Edges
from symprob.terms.outcomes import Outcome
from symprob.terms.rows import written_out
from symprob.terms.writing import written


class Effects:
    def __init__(self, judge: Judge, new_judge: NewJudge) -> None:
        self._judge, self._new_judge = judge, new_judge
        self._cut: dict[object, Judge | None] = {}
        self._formulas: dict[Expr, Formula] = {}

    def meaning(self, effect: Expr) -> Meaning:
        if (cut := self.after(effect)) is not None:
            if cut.is_undefined(seen := effect.as_seen()):
                raise DecidedError(
                    Outcome("undefined", why=("what is observed cannot happen after this intervention",))
                )
            if (value := cut.value(seen)) is not None:
                return Meaning(written(value))
        return Meaning(
            in_effects(effect, self._judge.knowledge.names) if effect.word == "E" else self.formula(effect).term
        )

    def formula(self, effect: Expr) -> Formula:
        """The plainest that the facts give a value in every row; or else the truncated product."""
        if effect not in self._formulas:
            judge, names = self._judge, self._judge.knowledge.names
            for formula in Intervention(effect, judge.facts(effect.as_seen()), names).formulas():
                if formula.kind == "truncated" or all(map(self._is_settled, names.rows(formula.term))):
                    self._formulas[effect] = formula
                    break
        return self._formulas[effect]

    def _is_settled(self, term: Expr) -> bool:
        parts = probabilities(rewrite(term, _written_out))
        return all(self._judge.value(part) is not None for part in parts)

    def with_unseen_rows(self, term: Expr) -> Outcome:
        """A row whose condition is never seen may be anything, yet an intervention can bring that condition about."""
        if isinstance(term, Effect):
            facts = self._judge.facts(seen := term.as_seen())
            if not (cpts := Cpts(facts)).others:
                intervention = Intervention(term, facts, self._judge.knowledge.names)
                return self._judge_of(cut_facts(facts, cpts, intervention)).judge(seen).outcome
        return Outcome("unknown", why=("this needs a row of a table whose condition is never seen",))

    def after(self, effect: Expr) -> Judge | None:
        """A solver for the network without the arrows into what is set, if the facts give all the tables left."""
        if (key := (effect.done, frozenset(effect.variables))) not in self._cut:
            facts = self._judge.facts(effect.as_seen())
            cpts, intervention = Cpts(facts), Intervention(effect, facts, self._judge.knowledge.names)
            is_complete = all(cpts.is_complete(node) for node in intervention.above if node not in effect.done)
            self._cut[key] = self._judge_of(cut_facts(facts, cpts, intervention)) if is_complete else None
        return self._cut[key]

    def _judge_of(self, facts: Sequence[Fact]) -> Judge:
        knowledge = self._judge.knowledge.copy()
        knowledge.rebuild(facts)
        return self._new_judge(knowledge)


def _written_out(node: Expr) -> Expr | None:
    return rewrite(written_out(node), _written_out) if isinstance(node, Over) else None


def cut_facts(facts: Sequence[Fact], cpts: Cpts, intervention: Intervention) -> list[Fact]:
    """What is set has no parents, and any distribution that allows each value, since it is then given."""
    nodes = [node for node in intervention.above if node not in intervention.done]
    arrows = Edges(
        (*zip(intervention.above), *((parent, node) for node in nodes for parent in cpts.parents[node])),
        span=facts[0].span,
    )
    tables: list[Fact] = [fact for node in nodes for row in cpts.stated.get(node, {}).values() for fact in row.values()]
    tables += (cpts.graph.mechanisms[node] for node in nodes if node in cpts.graph.mechanisms)
    settings = (Distributed(variable, (), "Uniform", (), variable.values) for variable in intervention.done)
    return [
        *(fact for fact in facts if not fact.variables),
        *settings,
        arrows,
        *sorted(dict.fromkeys(tables), key=facts.index),
    ]
