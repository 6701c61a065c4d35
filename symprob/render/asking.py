"""A question as a teacher would set it, for a handout."""

from __future__ import annotations

from symprob.model import pictures, questions
from symprob.model.methods import METHODS
from symprob.render import verdicts
from symprob.render.blocks import Blank, Heading, Passage, Phrase, Wording
from symprob.terms.events import TRUE, Each, Event
from symprob.terms.expressions import Expr, Number, Prob, Summary
from symprob.terms.outcomes import linked, listed
from symprob.terms.printer import CODE
from symprob.terms.results import Result
from symprob.terms.writing import written

_OF_A_CHAIN = {
    "classes": ("Find the communicating classes of ", ""),
    "period": ("Find the period of ", ""),
    **{word: (f"Find the {word} states of ", "") for word in ("recurrent", "transient", "absorbing")},
    **{word: ("Say whether ", f" is {word}") for word in ("irreducible", "aperiodic", "reversible")},
}
_OF_ONE_THING = {
    "stationary": "the stationary distribution of ",
    "EU": "the expected utility of ",
    "best": "the best choice of ",
    "VPI": "the value of perfect information about ",
}
_CLAIMS = (questions.ProveChain, questions.ProveFact, questions.ProveEquivalent, questions.ProveLaw)
_IN_A_CLAIM = {" iff ": " if and only if ", " ~ ": " has the distribution "}
_NOUNS = {"blanket": "Markov blanket", "nondescendants": "non-descendants", "hdi": "highest density interval"}


def in_words(question: questions.Question, result: Result) -> Phrase:
    """A whole sentence, with what the question assumes."""
    assumed = listed([(fact,) for fact in {CODE(fact): fact for fact in result.assumptions}.values()])
    is_asked = result.is_question and isinstance(question, _CLAIMS)
    task = tuple(word for word in verdicts.as_asked(result) if word != "?") if is_asked else _task(question, result)
    order = [(Each(variable),) for variable in question.order]
    return (
        *task,
        *filter(None, [result.unit, question.method and f" {METHODS[question.method].wording}"]),
        *((", in the order ", *linked(order, (", ",))) if order else ()),
        *((", assuming ", *assumed) if assumed else ()),
        "?" if is_asked else ".",
    )


def exercise(question: questions.Question, result: Result) -> Passage:
    """The question in words, with its points, and room to answer it."""
    points = question.points
    worth = () if points is None else (f" [{float(points):g}\xa0point{'s' * (points != 1)}]",)
    return Passage((Heading((*in_words(question, result), *worth), result.label), Blank()), result.complement)


def for_variant(key: str, student: str = "", *, is_handout: bool) -> Passage:
    """The line by which the work is matched with its numbers."""
    advice = f"For {student.rstrip('.')}. " * bool(student) + "Start your work with the line below."
    return Passage((*[Wording(advice)] * is_handout, Wording(f"Variant: {key}")))


def _given(event: Event) -> Phrase:
    return () if event is TRUE else (" given ", event)


def _task(question: questions.Question, result: Result) -> Phrase:
    match question:
        case questions.Draw():
            return _picture(question)
        case questions.ListAtoms():
            return "List the atomic events of ", question.term.event, ", with their probabilities"
        case questions.Factorise() | questions.FactoriseAll():
            order = ", keeping the variables in order" * (
                isinstance(question, questions.Factorise) and question.keeps_order
            )
            return "Write ", result.question, " as a product of conditional probabilities" + order
        case questions.Express():
            return "Express ", question.term, " in terms of ", *listed([(prob,) for prob in question.using])
        case questions.ApplyRules():
            rules = ", then ".join(METHODS[rule].wording for rule, _ in question.rules)
            return "Rewrite ", question.term, f" {rules}".rstrip()
        case questions.Classify() if question.word in _OF_A_CHAIN and question.about.is_variable:
            before, after = _OF_A_CHAIN[question.word]
            return before, question.about, after
        case questions.Classify() if question.word != "period":
            return "Say whether the state ", question.about, f" is {question.word}"
        case questions.FindRelatives():
            return f"Find the {_NOUNS.get(question.word, question.word)} of ", Each(question.node)
        case questions.Locate():
            return _located(question)
        case questions.Maximise():
            verb = "minimises" if question.is_least else "maximises"
            return "Find the value of ", question.letter, f" that {verb} ", question.term
        case questions.TakeLimit():
            return "Find the limit of ", question.term, " as ", question.letter, " tends to ", question.end
        case questions.Approximate():
            return _approximated(question)
    if isinstance(question, _CLAIMS):  # A false claim is set in the same words, so they give nothing away.
        return "Prove or disprove that ", *(
            _IN_A_CLAIM.get(w, w) if isinstance(w, str) else w for w in result.heading[1:]
        )
    term = result.question
    if isinstance(term, Summary) and term.word in _OF_ONE_THING and len(term.operands) == 1:
        is_share = term.word == "stationary" and not result.rows
        noun = "the long-run probability of " if is_share else _OF_ONE_THING[term.word]
        return f"Find {noun}", term.operands[0], *_given(term.given)
    return "Find ", *((question.term,) if isinstance(question, questions.Eliminate) else verdicts.as_asked(result))


def _located(question: questions.Locate) -> Phrase:
    of = " of ", question.distribution.event, *_given(question.distribution.given)
    if question.level is None:
        return f"Find the {'distribution' if question.word == 'posterior' else question.word}", *of
    if question.word == "quantile" and 2 * question.level == 1:
        return "Find the median", *of
    noun = _NOUNS.get(question.word, question.word)
    return f"Find the {float(100 * question.level):g}% {noun}", *of


def _approximated(question: questions.Approximate) -> Phrase:
    own = question.approximation
    asked = Prob(own.event, own.condition.event if own.condition else TRUE)
    if isinstance(question, questions.BoundTail):
        return ("Bound ", asked) if question.aim is None else ("Find ", question.letter, " such that ", question.aim)
    if isinstance(question, questions.ApproximateLaw):
        what: Phrase = ("distribution",) if question.level is None else (question.level, " quantile")
        return "Use the central limit theorem to approximate the ", *what, " of ", own.stretch.subject
    if isinstance(question, questions.CountRarely):
        return "Find the Poisson approximation to ", asked
    return "Find the normal approximation to ", asked, ", with a continuity correction" * bool(own.lattice)


def _picture(question: questions.Draw) -> Phrase:
    match question:
        case pictures.DrawBreakdown():
            kind = "Draw a tree" if question.word == "tree" else "Make a table"
            what = (" for ", question.asked) if question.asked else (" of ", *listed([(e,) for e in question.items]))
            return kind, *what, *_given(question.given), *_counts(question.population, question.is_counted)
        case pictures.DrawVenn():
            circles = listed([(event,) for event in question.events])
            shaded = () if question.shaded is None else (", and use it to find ", question.shaded)
            counts = _counts(question.population, is_counted=False)
            return "Draw a Venn diagram of ", *circles, *_given(question.given), *counts, *shaded
        case pictures.DrawGraph() if question.about.variables:
            return "Draw the graph for ", question.about.event, *_given(question.about.given)
        case pictures.DrawPlot():
            return "Sketch ", *linked(map(_plotted, question.cases), ("; ",), ("; and ",))
    return ("Draw the graph of the model",)


def _counts(population: Expr | None, is_counted: bool) -> Phrase:
    if population is None:
        return (", with natural frequencies",) * is_counted
    size = written(population)
    is_whole = isinstance(size, Number) and size.text.isdigit()
    return ", with the expected counts out of ", f"{int(size.text):,}" if is_whole else size


def _plotted(case: pictures.Plotted) -> Phrase:
    prob = case.distribution
    assumed = (" when ", *listed([(fact,) for fact in case.assumptions])) if case.assumptions else ()
    what = (
        ("the area that stands for ", prob) if case.event else ("the distribution of ", prob.event, *_given(prob.given))
    )
    return (*what, *assumed)
