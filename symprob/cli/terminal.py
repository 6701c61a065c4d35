"""What an output stream can show."""

from __future__ import annotations

import os
import shutil
from typing import TextIO

from symprob.render.style import Detail
from symprob.render.text.lines import TextWriter

_MAX_WIDTH = 120


def takes_unicode(stream: TextIO) -> bool:
    return (stream.encoding or "utf-8").lower().replace("-", "").startswith("utf")


def writer_for(stream: TextIO, detail: Detail = "normal") -> TextWriter:
    if not stream.isatty():
        return TextWriter(detail, unicode=takes_unicode(stream))
    colour = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return TextWriter(detail, min(shutil.get_terminal_size().columns, _MAX_WIDTH), takes_unicode(stream), colour)
