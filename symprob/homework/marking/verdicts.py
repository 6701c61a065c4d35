"""The verdict on one answer: its steps are judged, then its conclusion, and then all the rest is accounted for."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from symprob.caching import cached_property
from symprob.homework.marking import account, feedback
from symprob.homework.marking.claims import Claims, laws
from symprob.homework.marking.conclusions import Chooser, bounds, place_of
from symprob.homework.marking.endings import Ending, says_no_value
from symprob.homework.marking.findings import Finding, doubt
from symprob.homework.marking.opinions import denies
from symprob.homework.marking.proofs import Proof
from symprob.homework.marking.requirements import unmet_requirements
from symprob.homework.marking.steps import Judge, Link, Memory, State, is_percentage
from symprob.homework.marking.support import Support
from symprob.homework.marking.tracing import Tracer
from symprob.homework.marks import LineState, Mark, Verdict
from symprob.homework.problem import Task
from symprob.homework.reading.aliases import Abbreviations
from symprob.homework.reading.chains import Chain, Side
from symprob.homework.reading.clauses import SAID, Stance
from symprob.homework.reading.english import content
from symprob.homework.reading.notation import EQUALITIES, RESTATED
from symprob.homework.reading.subjects import of_the_pair
from symprob.homework.reading.working import Working
from symprob.model.independence import as_independence
from symprob.terms.comparisons import identity
from symprob.terms.expressions import Summary, row_variables


class Marker:
    """`links` says afterwards how each step fared."""

    def __init__(self, task: Task, working: Working, known: Abbreviations, memory: Memory) -> None:
        self.task, self.truth, self.working, self.memory = task, task.truth, working, memory
        self.chains = [self._about_question(chain) for chain in working.chains if chain.stance in SAID]
        sees_room = says_no_value(task, working) or (task.is_open and task.targets and any(bounds(task, self.chains)))
        examples = self._examples() if sees_room or not task.targets else set()
        firm = [chain for chain in self.chains if chain not in examples]
        self.choosers = [Chooser(task, row, firm, named_only=bool(sees_room)) for row in range(len(task.targets))]
        self.conclusions = [chooser.choice.answer for chooser in self.choosers]
        rows = enumerate(self.conclusions)
        self.names_question = all(found and place_of(task, row, found.chain) is not None for row, found in rows)
        self.tracer = Tracer(task, self.chains, memory.tracer)
        memory.tracer = self.tracer
        judge = Judge(task, memory, examples=examples)
        for chain in self.chains:
            judge.judge(self._headed(chain))
        self.links = [link for link in judge.links if not self._is_a_criterion(link)]
        self.claims = Claims(task, working, known)

    def mentions(self, other: Task) -> bool:
        """Whether the working has another question's term or value."""
        sides = [side for chain in self.chains for side in chain.sides]
        values = {value for value in other.values if value not in other.setting.givens}
        return any(identity(s.term) in other.keys or any(s.shows(v, self.truth) for v in values) for s in sides)

    def _examples(self) -> set[Chain]:
        """A student who sees that the facts leave room may suppose things, to show it."""
        if self.task.answer.status == "refuted":
            return set(self.chains) if denies(self.task, self.working) else set()
        if not self.task.targets:  # A proof may deal with `P(A) = 0` apart.
            return {c for c in self.chains if c.source.context.has_hypothesis and c.sides[-1].text in ("0", "1")}
        supposed = (chain for chain in self.chains if chain.stance is Stance.SUPPOSED and not chain.source.cued)
        return {c for c in supposed if c.source.context.has_hypothesis or not any(bounds(self.task, [c]))}

    def _is_a_criterion(self, link: Link) -> bool:
        """`If they were independent, P(A ∩ B) would be 0.2` is the test, and no claim that it is passed."""
        if not self.task.independence or link.state is not State.FAILS:
            return False
        if link.left.is_value:
            return link.chain.source.context.tail.lstrip().startswith("?")
        is_formula = all(not side.is_value for side in link.chain.sides) and denies(self.task, self.working)
        return link.chain.stance is Stance.SUPPOSED or (
            is_formula and bool(as_independence(link.left.term, link.right.term))
        )

    def _question_text(self, row: int) -> str:
        target = self.task.targets[row]
        return (
            self.task.text
            if isinstance(target, Summary) and not row_variables(self.task.term)
            else self.task.show(target)
        )

    def _question_side(self, row: int, line: int) -> Side:
        return Side(self.task.targets[row], self._question_text(row), line, implied=True)

    def _about_question(self, chain: Chain) -> Chain:
        """Bounds with no subject, as in `at most 0.3` or `[0.1, 0.3]`, are the question's, if it has bounds."""
        first, end = chain.sides[0], chain.sides[-1]
        if not self.task.is_open or len(self.task.targets) != 1:
            return chain
        subject = self._question_side(0, first.line)
        if (term := of_the_pair(self.task, chain.source.context.sentence[-60:])) is not None:
            subject = subject._replace(term=term, text=self.task.show(term))
        if chain.rows == 2 and len(chain.sides) <= 2 and end.text[0] in "[(":
            end = end._replace(relation=">=" if end.row == 1 else "<=")
            return Chain([*(chain.sides[:-1] or [subject]), end], chain.source)
        if first.relation and (chain.source.name is None or chain.source.cued):
            return replace(chain, sides=[subject, *chain.sides])
        return chain

    def _headed(self, chain: Chain) -> Chain:
        """An answer that does not name the question still claims to equal it."""
        for row, found in enumerate(self.conclusions):
            if found and found.chain is chain and place_of(self.task, row, chain) is None:
                first, *rest = chain.sides
                chain.sides = [self._question_side(row, first.line), first._replace(relation="="), *rest]
        return chain

    def mark(self, require: Collection[str]) -> Mark:
        label = self.task.label
        finding, faults = self.finding, self._faults()
        sure = [fault for fault in faults if fault.verdict != "unreadable"]
        if reason := next(self._doubts(finding, faults), None):
            return Mark(label, "unreadable", reason.text, place=reason.line)
        unmet = unmet_requirements(self.task, self.chains, self.conclusions, require) if finding.is_right else {}
        if fault := self._summary([f for f in faults if not sure or f in sure or f.line == sure[0].line]):
            text = " ".join([fault.text, *["The final answer is right."] * finding.is_right, *unmet.values()])
            carried = not (faults or finding.is_right) and all(self.conclusions) and bool(self.conclusions)
            verdict: Verdict = "flawed" if finding.is_right else "wrong"
            return Mark(label, verdict, text, fault.line, fault.mistake, unmet=tuple(unmet), carried=carried)
        text = " ".join([finding.text, *unmet.values()])
        return Mark(label, finding.verdict, text, finding.line, finding.mistake, unmet=tuple(unmet))

    @cached_property
    def finding(self) -> Finding:
        """How the conclusion stands, if nothing else is wrong."""
        ending = Ending(self.task, self.working, self.chains, self.choosers, self.links)
        if self.task.targets:
            return ending.finding()
        faulty = any(fault.verdict == "flawed" for fault in self._faults())
        found = Proof(self.task, self.working, self.links, self.tracer, faulty=faulty).finding()
        return found or ending.unfinished()

    def _doubts(self, finding: Finding, faults: list[Finding]) -> Iterator[Finding]:
        """The reasons for a person to mark this. A fault whose verdict is `unreadable` may be symprob's misreading."""
        failing = self._links(State.FAILS)
        yield from account.about_any_answer(self.task, self.working)
        yield from [finding] * (finding.verdict == "unreadable")
        for chooser in self.choosers:
            yield from account.about_the_order(chooser, self.working)
            yield from account.about_the_value(chooser, failing, is_right=finding.is_right)
            yield from () if finding.is_right else account.about_a_wrong_value(chooser, self.working)
        if not finding.is_right:
            unread = (link for link in failing[:1] if link.left.implied and link.right.relation not in EQUALITIES)
            yield from (
                doubt("It is not clear what these bounds are of.", link.right.line)
                for link in unread
                if content(link.chain.source.context.lead)
            )
            yield from account.about_infinity(self.task, self.working, self.choosers)
            yield from account.about_guesses(self.task, failing)
            yield from account.about_inheritance(self.task, failing, self.memory.referred)
        elif all(fault.verdict == "unreadable" for fault in faults) and not self._links(State.CARRIED):
            yield from (fault._replace(remark=f"{fault.remark} This may be a misreading.") for fault in faults)
            yield from laws(self.task, self.working) if self.task.targets or self.task.independence else ()
            if self.task.answer.status == "exact":
                support = Support(self.task, self.working, self.tracer, self.choosers)
                yield from support.doubts(licensed=self.claims.licenses)

    def _links(self, state: State) -> list[Link]:
        return [link for link in self.links if link.state is state]

    def _faults(self) -> list[Finding]:
        """The steps and claims that do not hold, in order."""
        found = [
            Finding(
                "flawed" if self._is_sure(link) else "unreadable",
                feedback.about_step(self.task, link),
                link.right.line,
                link.mistake,
            )
            for link in self._links(State.FAILS)
        ]
        return sorted([*found, *self.claims.faults], key=lambda fault: fault.line or 0)

    def _is_sure(self, link: Link) -> bool:
        """Whether it is the student who made the false step, and not symprob's reading of them."""
        left, right, chain = link.left, link.right, link.chain
        if left.guessed or right.guessed or left.implied or chain.source.echo or right.relation == RESTATED:
            return False
        if chain.source.context.abuts and left is chain.sides[0]:
            return False
        if chain.stance is Stance.SUPPOSED and not (left.is_value and right.is_value):
            return False
        value, other = self.truth.number(left.term), self.truth.number(right.term)
        if value is not None and (is_percentage(right, [value]) or other in (value * 100, value / 100)):
            return False
        return not any(chain is old.chain for chooser in self.choosers for old in chooser.choice.superseded)

    def _summary(self, faults: list[Finding]) -> Finding | None:
        """The first step that does not hold, with a word on those after it."""
        carried = self._links(State.CARRIED)
        if not faults:
            text = "The method is right, but it uses a wrong result from an earlier answer."
            return Finding("wrong", text, carried[0].right.line, carried[0].mistake) if carried else None
        first = faults[0]
        if others := sorted({fault.line or 0 for fault in faults} - {first.line}):
            more = f" There is a separate error on line{'s' * (len(others) > 1)} {', '.join(map(str, others))}."
        else:
            more = " The later steps only carry this forward." * bool(carried)
        return first._replace(remark=first.remark + more)


def line_states(links: Sequence[Link], mark: Mark) -> dict[int, LineState]:
    states: dict[int, LineState] = {link.right.line: "carried" for link in links if link.state is State.CARRIED}
    states.update((link.right.line, "fails") for link in links if link.state is State.FAILS)
    return {mark.line: "fails", **states} if mark.line else states
