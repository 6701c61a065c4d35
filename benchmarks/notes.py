"""Each lecture from source to PDF, in a fresh process, against its target of 5 s and against `import sympy`."""

import os
import statistics
import sys
import tempfile
from pathlib import Path

from textbook import ROOT, wall_time

TARGET = 5
PROGRAM = str(Path(sys.executable).with_name("symprob"))


def median_times(*command):
    """On the clock and on the processor. On a busy machine, only the second means much."""

    def once():
        before = sum(os.times()[2:4])
        return wall_time(*map(str, command)), sum(os.times()[2:4]) - before

    return [statistics.median(times) for times in zip(*(once() for _ in range(3)), strict=True)]


def long_notes(path, sections):
    blocks = (
        f"```symprob new\nP(d) = 1/{i + 2}; P(t | d) = 0.9; P(t | ~d) = 0.2\nP(d | t)\n```\n\nSo `symprob P(t)`.\n\n"
        for i in range(sections)
    )
    path.write_text("".join(blocks))
    return path


def main():
    _, baseline = median_times(sys.executable, "-c", "import sympy")
    with tempfile.TemporaryDirectory() as folder:
        lectures = [ROOT / "examples" / "lectures" / f"{name}.typ" for name in ("uncertainty", "parameters")]
        long = [long_notes(Path(folder, f"{count}-derivations.typ"), count) for count in (50, 500)]
        for source in (*lectures, *long):
            seconds, work = median_times(PROGRAM, "notes", source, "-o", Path(folder, "out.pdf"))
            verdict = f"; {'within' if seconds < TARGET else 'OVER'} the target" if source in lectures else ""
            share = f"{work:.2f} s of CPU, {work / baseline:.1f} times `import sympy`"
            print(f"{source.name}: {seconds:.2f} s ({share}){verdict}")


if __name__ == "__main__":
    main()
