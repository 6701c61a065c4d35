"""One step of a derivation, looked at closely."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symprob.render.describe import in_full
from symprob.render.style import Detail
from symprob.render.text.lines import Line, TextWriter
from symprob.repl.screen import relabel
from symprob.terms.results import Result, Step

# Each rule's name, what it says, and its formulas, which are true statements of the language.
RULES: dict[str, tuple[str, ...]] = {
    "given": ("Given", "A term is replaced by its value, from a fact or from a line above."),
    "axiom": (
        "The axioms",
        "No probability is negative, a certain event has 1, an impossible one has 0, and exclusive cases add up.",
        "P(true) = 1",
        "P(false) = 0",
        "P(a) = P(a & b) + P(a & ~b)",
    ),
    "logic": (
        "Logic",
        "Two ways to describe one event have one probability. For example:",
        "P(~(a or b)) = P(~a & ~b)",
    ),
    "complement": ("The complement rule", "An event either holds or does not.", "P(~a) = 1 - P(a)"),
    "addition": (
        "The addition rule",
        "Adding two probabilities counts their overlap twice, so it is taken off once. Exclusive events have none.",
        "P(a or b) = P(a) + P(b) - P(a & b)",
    ),
    "definition": (
        "The definition of conditional probability",
        "Of the cases in which the condition holds, take the share in which the event holds too.",
        "P(a | b) = P(a & b) / P(b)",
    ),
    "product": (
        "The product rule",
        "For both to hold, one must hold, and then the other given the first.",
        "P(a & b) = P(a | b) P(b)",
    ),
    "chain": (
        "The chain rule",
        "The product rule, used once for each event.",
        "P(a & b & c) = P(a | b & c) P(b | c) P(c)",
    ),
    "bayes": (
        "Bayes' rule",
        "The posterior is the likelihood times the prior, over the evidence.",
        "P(h | e) = P(e | h) P(h) / P(e)",
    ),
    "total": (
        "The law of total probability",
        "Split an event into cases of which exactly one holds, and add them up.",
        "P(a) = P(a & b) + P(a & ~b)",
        "P(a) = P(a | b) P(b) + P(a | ~b) P(~b)",
    ),
    "independence": (
        "Independence",
        "If a and b are independent given c, then once c is known, b says nothing more of a. With no c, leave it out.",
        "P(a | b & c) = P(a | c)",
        "P(a & b | c) = P(a | c) P(b | c)",
    ),
    "enumeration": (
        "Enumeration",
        "An event's probability is the sum over the atomic events in which it holds. For example:",
        "P(a or b) = P(a & b) + P(a & ~b) + P(~a & b)",
    ),
    "normalization": (
        "Normalisation",
        "The cases share one divisor and must sum to 1, so divide each by their sum. Alpha is 1 over that sum.",
        "P(h | e) = P(h & e) / (P(h & e) + P(~h & e))",
    ),
    "elimination": (
        "Variable elimination",
        "Multiply just the factors that mention a variable, and sum over its values. The result is a new factor.",
    ),
    "counting": ("Counting", "When outcomes are equally likely, divide the number that fit by the number in all."),
    "linearity": (
        "Linearity",
        "The mean of a sum is the sum of the means, whatever the dependence. Variances add if each covariance is 0.",
    ),
    "integration": ("Integration", "A continuous chance is averaged out, with its density as the weight."),
    "odds": (
        "The odds form of Bayes' rule",
        "The posterior odds are the prior odds times the likelihood ratio.",
        "odds(h | e) = odds(h) P(e | h) / P(e | ~h)",
    ),
    "updating": (
        "Updating",
        "Evidence is taken one piece at a time, and each posterior is the prior for the next.",
        "P(h | a & b) = P(b | h & a) P(h | a) / P(b | a)",
    ),
    "frequencies": ("Natural frequencies", "Imagine many cases, and count how many there are of each kind."),
    "algebra": ("Algebra", "The expression or equation is rearranged; no rule of probability is used."),
    "arithmetic": ("Arithmetic", "The numbers are worked out exactly; no rule of probability is used."),
    "solver": ("Solving the facts", "Every distribution that fits these facts gives this value."),
}


def shown_steps(result: Result, detail: Detail) -> Sequence[Step]:
    return in_full(result.steps) if detail == "full" else result.steps


def explain(writer: TextWriter, result: Result, steps: Sequence[Step], number: int) -> Iterator[Line]:
    """The step from the line before it, with its small steps, then its rule and the facts that it uses."""
    step = steps[number - 1]
    page = replace(writer, detail="normal", numbered=False).page(result.complement)
    earlier = [other for other in steps[: number - 1] if (other.goal, other.depth) == (step.goal, step.depth)]
    small = in_full(step.substeps)
    start = [
        Step(step.goal, other.expression, other.rule, depth=step.depth)
        for other in earlier[-1:]
        if not step.stands_alone
    ]
    aside = [other for other in small if other.goal != step.goal]
    chain = [*aside, *start, *(other for other in small if other.goal == step.goal), step]
    yield [(f"Step {number}", "question")]
    yield from page.derivation([replace(line, depth=0) for line in chain])
    name, meaning, *formulas = RULES.get(step.rule) or (step.rule.capitalize(), step.reason)
    yield from page.prose(f"{name}: ", (meaning[0].lower() + meaning[1:],))
    for formula in formulas:
        yield from page.paragraph(formula, indent=6)
    if spans := [fact.span for fact in step.facts if fact.span]:
        yield [("  It uses:", "")]
        yield from relabel(page.marked(spans), "asked", lambda number: number <= 0)
