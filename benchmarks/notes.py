"""Each lecture from source to PDF, in a fresh process, against its target of 5 s and against `import sympy`."""

import statistics
import sys
import tempfile
from pathlib import Path

from textbook import ROOT, wall_time

TARGET = 5
PROGRAM = str(Path(sys.executable).with_name("symprob"))


def median_time(*command):
    return statistics.median(wall_time(*map(str, command)) for _ in range(3))


def long_notes(path, sections):
    blocks = (
        f"```symprob new\nP(d) = 1/{i + 2}; P(t | d) = 0.9; P(t | ~d) = 0.2\nP(d | t)\n```\n\nSo `symprob P(t)`.\n\n"
        for i in range(sections)
    )
    path.write_text("".join(blocks))
    return path


def main():
    baseline = median_time(sys.executable, "-c", "import sympy")
    with tempfile.TemporaryDirectory() as folder:
        lectures = [ROOT / "examples" / "lectures" / f"{name}.typ" for name in ("uncertainty", "parameters")]
        long = [long_notes(Path(folder, f"{count}-derivations.typ"), count) for count in (50, 500)]
        for source in (*lectures, *long):
            seconds = median_time(PROGRAM, "notes", source, "-o", Path(folder, "out.pdf"))
            verdict = f"; {'within' if seconds < TARGET else 'OVER'} the target" if source in lectures else ""
            print(f"{source.name}: {seconds:.2f} s, {seconds / baseline:.1f} times `import sympy`{verdict}")


if __name__ == "__main__":
    main()
