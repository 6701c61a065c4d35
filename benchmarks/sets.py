"""A handout for each of 300 students, from each example set, in a fresh process."""

import sys
import tempfile
from pathlib import Path

from notes import PROGRAM
from textbook import ROOT, wall_time

STUDENTS, TARGET = 300, 60


def main():
    baseline = wall_time(sys.executable, "-c", "import sympy")
    with tempfile.TemporaryDirectory() as folder:
        roster = Path(folder, "class.csv")
        roster.write_text("Student,ID\n" + "".join(f"Student {i},{1000 + i}\n" for i in range(STUDENTS)))
        for kind, command, name in (("Markdown", "notes", "homework.md"), ("PDF", "run", "quiz.prob")):
            source, handouts = ROOT / "examples" / "sets" / name, Path(folder, kind)
            seconds = wall_time(PROGRAM, command, source, "--roster", roster, "-o", handouts)
            assert len(list(handouts.glob("Student*"))) == STUDENTS
            print(f"{kind}: {seconds:.1f} s (target {TARGET} s), {seconds / baseline:.0f} times `import sympy`")


if __name__ == "__main__":
    main()
