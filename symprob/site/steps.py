"""Results as the site shows them: each step unfolds, and explains its rule."""

from __future__ import annotations

from dataclasses import dataclass
from html import escape

from symprob.derive.rules.table import meanings
from symprob.limits import TIME_LIMIT
from symprob.render.blocks import Line
from symprob.render.style import Style
from symprob.render.typeset.html import HtmlWriter

STYLE = Style()
# A browser is some three times slower, and has a button to stop a question.
SECONDS = 3 * TIME_LIMIT
# In ems, for what is written before the width of the page is known.
USUAL_WIDTH = 34
_MAX_FACTS = 6


@dataclass(frozen=True)
class ExplainingWriter(HtmlWriter):
    adapts: bool = True

    def unfolded(self, line: Line) -> str:
        step, topic = line.step, meanings()[line.step.rule]
        parts = [f"<p><strong>{escape(topic.title)}.</strong> {escape(topic.meaning)}</p>"]
        parts += [f"<p><code>{escape(step.formula)}</code></p>"] if step.formula else []
        spans = {fact.span.source.cited or fact.span for fact in step.facts if fact.span}
        texts = [span.text.partition("\n")[0] for span in sorted(spans, key=lambda span: (span.number, span.start))]
        if texts:
            used = " ".join(f"<code>{escape(text)}</code>" for text in texts[:_MAX_FACTS])
            more = f" and {len(texts) - _MAX_FACTS} more" * (len(texts) > _MAX_FACTS)
            parts.append(f"<p>It uses {used}{more}</p>")
        summary = '<summary title="Why this step?" aria-label="Why this step?"></summary>'
        inside = f'<div class="why">{"".join(parts)}{self.smaller_steps(line)}</div>'
        return f'<details class="inside{" final" * line.is_answer}">{summary}{inside}</details>'
