"""The status line of `symprob run`."""

import io

import pytest

from symprob import progress
from symprob.cli import status


@pytest.mark.parametrize(
    ("terminal", "patience", "shown"),
    [(True, 0, "\rsumming:  50%\r" + " " * 13 + "\r"), (False, 0, ""), (True, 60, "")],
)
def test_only_long_work_on_a_terminal_shows_progress(monkeypatch, terminal, patience, shown):
    monkeypatch.setattr(status, "_PATIENCE", patience)
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    with status.showing_progress(stream):
        progress.report("summing", 0.5)
        progress.report("summing", 0.501)
    assert stream.getvalue() == shown
