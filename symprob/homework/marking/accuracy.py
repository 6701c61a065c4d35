"""How near a final value is to the true one, and whether given bounds are the tight ones."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from symprob.homework.marking import feedback
from symprob.homework.marking.conclusions import Conclusion
from symprob.homework.marking.findings import CORRECT, ROUNDED, Finding
from symprob.homework.marking.mistakes import MISTAKES
from symprob.homework.marking.steps import EFFORT_FOR_A_DIAGNOSIS, Link, State
from symprob.homework.problem import Task
from symprob.homework.reading.chains import Chain, Side
from symprob.homework.reading.digits import JUDGED_DIGITS, MIN_DIGITS, rounded
from symprob.homework.reading.notation import RESTATED
from symprob.limits import attempt
from symprob.terms.expressions import Expr, Number, Prob
from symprob.terms.writing import written

Accuracy = Literal["exact", "rounded", "coarse", "off"]


class Gauge:
    def __init__(self, task: Task, links: Sequence[Link]) -> None:
        self.task, self.truth, self.links = task, task.truth, links

    def of_values(self, conclusions: Sequence[Conclusion]) -> Finding:
        targets = self.task.targets
        judged = [(t, found, *self._final(t, found)) for t, found in zip(targets, conclusions, strict=True)]
        for target, found, side, accuracy in judged:
            loose = any(link.chain is found.chain and link.state is State.LOOSE for link in self.links)
            if accuracy == "coarse" and not (loose and self.truth.equal(found.values[0].term, side.term)):
                return self._too_rough(target, found, side)
            if accuracy in ("coarse", "off"):
                return self._spoilt(found, side)
        return CORRECT if all(accuracy == "exact" for *_, accuracy in judged) else ROUNDED

    def _too_rough(self, target: Expr, found: Conclusion, side: Side) -> Finding:
        """With no calculation before it, 0.9 for 0.885 is likelier to be another probability than a rounded one."""
        slip = None
        if len(found.values) == 1 and (value := self.truth.fraction(side.term)) is not None:
            with attempt(EFFORT_FOR_A_DIAGNOSIS):
                slip = self.task.diagnosis.explain(target, target, side.term, {value}, ())
        if slip and slip.mistake != "early-rounding":
            advice = f"{feedback.quote(side.text)} is not the answer. {feedback.about_slip(self.task, slip)}"
            return Finding("wrong", advice, side.line, slip.mistake)
        return Finding(
            "wrong", f"{feedback.quote(side.text)} is too rough; give at least two significant digits.", side.line
        )

    def _final(self, target: Expr, found: Conclusion) -> tuple[Side, Accuracy]:
        """The last value decides, unless it is only a rougher way to say the one before, as in `0.336 ≈ 1/3`."""
        *earlier, last = found.values
        accuracy = self._accuracy(target, last, found.chain)
        holds = any(link.right.term is last.term and link.state is State.HOLDS for link in self.links)
        if earlier and holds and (accuracy in ("coarse", "off") or last.relation == RESTATED):
            before, better = self._final(target, Conclusion(found.chain, earlier))
            if better in ("exact", "rounded") and (isinstance(before.term, Number) or last.relation == RESTATED):
                return before, better if last.relation == RESTATED else "rounded"
        return last, accuracy

    def _accuracy(self, target: Expr, side: Side, chain: Chain) -> Accuracy:
        if self.truth.equal(target, side.term):
            return "exact"
        true, shown = self.truth.number(target), side.numeral
        if true is None:
            return "off"
        if read := self.truth.by_table(target):
            is_read = shown.digits >= MIN_DIGITS and any(map(shown.shows, read)) if shown else False
            if is_read or read & {self.truth.fraction(side.term), *self.truth.by_table(side.term)}:
                return "rounded"
        if shown is None:  # A formula of rounded numbers, such as 0.00099/0.051, must agree to two digits.
            value = self.truth.number(side.term)
            loose = any(link.chain is chain and link.state is State.LOOSE for link in self.links)
            sound = all(link.state in (State.HOLDS, State.LOOSE) for link in self.links if link.chain is chain)
            close = value is not None and rounded(value, MIN_DIGITS) == rounded(true, MIN_DIGITS)
            return "rounded" if loose and sound and close and side.term.args else "off"
        if shown.is_noisy and rounded(shown.value, JUDGED_DIGITS) == true:
            return "exact"
        if not shown.shows(true):
            is_near = shown.digits >= MIN_DIGITS and shown.is_next_to(true)
            return "rounded" if is_near and self._is_finely_rounded(chain) else "off"
        return "rounded" if shown.digits >= MIN_DIGITS else "coarse"

    def _is_finely_rounded(self, chain: Chain) -> bool:
        """Whether every step holds, and the chain uses rounded numbers that all have three digits or more."""
        is_sound = all(link.state in (State.HOLDS, State.LOOSE) and not link.is_rough for link in self.links)
        return is_sound and any(link.chain is chain and link.state is State.LOOSE for link in self.links)

    def _spoilt(self, found: Conclusion, side: Side) -> Finding:
        """The answer is off. If every step holds to its digits, rounding has built up."""
        loose = [link for link in self.links if link.state is State.LOOSE]
        link = next((link for link in loose if link.chain is found.chain), loose[0] if loose else None)
        if link is None:
            return Finding("wrong", f"{feedback.quote(side.text)} is not the answer.", side.line)
        text = f"{feedback.quote(link.right.text)} is only roughly right. {MISTAKES['early-rounding'].advice}"
        return Finding("wrong", text, link.right.line, "early-rounding")

    def of_bounds(self, limits: Sequence[Expr], given: Sequence[Sequence[Side]], chain: Chain) -> Finding:
        accuracies = []
        for limit, sides, trivial in zip(limits, given, (0, 1), strict=True):
            obvious = not limit.is_finite or (limit == trivial and isinstance(self.task.term, Prob))
            found = {self._accuracy(written(limit), side, chain) for side in sides if limit.is_finite}
            accuracies.append("exact" if obvious or "exact" in found else "rounded" if "rounded" in found else "off")
        if "off" in accuracies:
            line = max(side.line for sides in given for side in sides)
            return Finding("wrong", "The facts give tighter bounds than these.", line)
        return ROUNDED if "rounded" in accuracies else CORRECT
