import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from support import ROOT

from symprob import __version__
from symprob.cli.main import main

PROBLEM = "# café\nP(¬b) = 0.9 × 1\nP(b)\n"


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, **files):
        for name, text in files.items():
            (tmp_path / f"{name}.prob").write_bytes(text if isinstance(text, bytes) else text.encode())
        return main(["run", *arguments]), *capsys.readouterr()

    return run


def python(*arguments, cwd=ROOT, **options):
    return subprocess.run([sys.executable, *arguments], cwd=cwd, capture_output=True, check=False, **options)


def test_json(run):
    status, out, _ = run("m.prob", "--format", "json", m="P(a) = 1/4\n\n(x) P(~a)")
    (found,) = json.loads(out)["results"]
    assert status == 0
    assert found.items() >= {"file": "m.prob", "line": 3, "label": "x", "question": "P(~a)", "value": "3/4"}.items()
    assert found["steps"][0].items() >= {"goal": "P(~a)", "expression": "1 - P(a)", "rule": "complement"}.items()


@pytest.mark.parametrize(
    ("statements", "status"),
    [
        ("P(a) >= 0; P(a)", 0),
        ("P(a) = 2; P(a)", 1),
        ("P(a) = 0; P(a | a)", 1),
        ("P(a) = ", 2),
        ("P(a) = 2; P(a); P(b)", 2),
    ],
)
def test_exit_status(run, statements, status):
    assert run("-e", statements)[0] == status


def test_each_file_is_a_problem_of_its_own(run):
    status, out, _ = run("a.prob", "b.prob", "-e", "P(~x)", "--detail", "answer", a="P(x) = 1", b="P(x) = 0")
    assert (status, out) == (0, "== a.prob ==\n\nP(¬x) = 0\n\n== b.prob ==\n\nP(¬x) = 1\n")


def test_a_bad_question_spoils_no_other_but_a_bad_fact_stops_the_file(run):
    status, out, err = run("m.prob", "--detail", "answer", m="P(a) = 1\nP(z)\nP(a)\nindepedent a, b\nP(~a)")
    assert (status, out) == (2, "P(a) = 1\n")
    assert [line[:11] for line in err.split("\n") if line.startswith("m.prob")] == ["m.prob:2:3:", "m.prob:4:1:"]


def test_a_conflict_is_marked_in_the_source(run):
    _, out, _ = run("m.prob", m="P(c) = 0.5; P(a) = 0.2\nP(a & b) = 0.3\nP(c)")
    assert "    line 1: P(c) = 0.5; P(a) = 0.2\n" + " " * 24 + "^" * 10 + "\n    line 2: P(a & b) = 0.3\n" in out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_files_as_windows_saves_them(run, encoding, line_end):
    assert run("m.prob", m=PROBLEM.replace("\n", line_end).encode(encoding)) == run("m.prob", m=PROBLEM)


@pytest.mark.parametrize("name", ["missing.prob", ".", "binary.prob"])
def test_unreadable_files(run, name):
    status, _, err = run(name, binary=bytes(range(256)))
    assert status == 2 and err.startswith(name)


def test_output_is_written_whole_or_not_at_all(run, tmp_path):
    assert run("m.prob", "-o", "out.json", m=PROBLEM)[0] == 0
    before = (tmp_path / "out.json").read_text(encoding="utf-8")
    assert json.loads(before)["results"][0]["value"] == "1/10"
    assert run("bad.prob", "-o", "out.json", bad="P(")[0] == 2
    assert run("m.prob", "-o", "m.prob")[0] == run("m.prob", "-o", "no/such/folder.txt")[0] == 2
    assert [(tmp_path / name).read_text(encoding="utf-8") for name in ("out.json", "m.prob")] == [before, PROBLEM]


def test_standard_input_and_ascii_output():
    text = (ROOT / "examples" / "dentist.prob").read_bytes()
    done = python("-m", "symprob", "run", "-", input=text, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert b"= <27/31, 4/31> ~= <0.871, 0.129>" in done.stdout
    assert b"\\" not in done.stdout and b"\x1b" not in done.stdout


def test_help_and_version_do_not_import_sympy():
    for flag, shown in (("--version", __version__), ("--help", "run")):
        done = python("-X", "importtime", "-m", "symprob", flag, text=True)
        assert done.returncode == 0 and shown in done.stdout and "sympy" not in done.stderr


def test_a_closed_pipe_ends_quietly():
    read, write = os.pipe()
    os.close(read)
    command = [sys.executable, "-m", "symprob", "run", "-e", "1 + 1"]
    done = subprocess.run(command, stdout=write, stderr=subprocess.PIPE, check=False)
    os.close(write)
    assert (done.returncode, done.stderr) == (141, b"")


def test_the_wheel_runs_outside_the_checkout(tmp_path):
    ignored = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__", "tests")
    source = shutil.copytree(ROOT, tmp_path / "source", ignore=ignored)
    built = python("-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, source)
    assert built.returncode == 0, built.stderr
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        shipped = set(wheel.namelist())
        wheel.extractall(tmp_path / "site")
    assert {path.relative_to(ROOT).as_posix() for path in (ROOT / "symprob").rglob("*.py")} <= shipped
    assert {"symprob/grammar/symprob.lark", "symprob/examples/dentist.prob", "symprob/py.typed"} <= shipped
    script = "import symprob.grammar as g, symprob; print(g.__file__, symprob.Model('P(a) = 1/4').ask('P(~a)').value)"
    place, value = python("-c", script, cwd=tmp_path / "site", text=True).stdout.rsplit(maxsplit=1)
    assert (place.startswith(str(tmp_path)), value) == (True, "3/4")
