"""`symprob site`: what it writes, what it leaves alone, and what it says is missing."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from support import ROOT

from symprob import InputError
from symprob.cli.main import main
from symprob.site import runtime
from symprob.site.folder import RECORD, write_site


@pytest.fixture
def refusal(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def refused(*arguments):
        assert main(["site", *arguments, "-o", "out"]) == 2
        assert not (tmp_path / "out").exists()
        return capsys.readouterr().err

    return refused


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != RECORD)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_a_new_build_removes_only_its_own_old_files(tmp_path):
    write_site(tmp_path, {"index.html": b"1", "old/a/b.js": b"2", "shared/c.js": b"3", "edited.html": b"4"})
    mine = {"CNAME": b"mine", "shared/notes.txt": b"mine", "edited.html": b"mine"}
    for name, data in mine.items():
        (tmp_path / name).write_bytes(data)
    write_site(tmp_path, {"index.html": b"5", "new/b.js": b"6"})
    assert contents(tmp_path) == mine | {"index.html": b"5", "new/b.js": b"6"}
    assert not (tmp_path / "old").exists()


@pytest.mark.parametrize("earlier", [{}, {"index.html": b"built"}])
def test_a_file_of_the_users_is_never_overwritten(tmp_path, earlier):
    write_site(tmp_path, earlier)
    (tmp_path / "index.html").write_bytes(b"mine")
    with pytest.raises(InputError, match=r"index\.html: symprob did not write this"):
        write_site(tmp_path, {"a/b.js": b"1", "index.html": b"2"})
    assert contents(tmp_path) == {"index.html": b"mine"}


def test_a_record_reaches_nothing_outside_its_folder(tmp_path):
    write_site(tmp_path / "one", {"a.js": b"1"})
    ((_, digest),) = json.loads((tmp_path / "one" / RECORD).read_text())
    (tmp_path / "two").mkdir()
    (tmp_path / "two" / RECORD).write_text(json.dumps([["../one/a.js", digest]]))
    write_site(tmp_path / "two", {})
    assert contents(tmp_path) == {"one/a.js": b"1"}


def test_an_incomplete_runtime_is_named(refusal, tmp_path):
    assert "there is no such folder" in refusal("--runtime", "kept")
    (tmp_path / "kept" / "wheels").mkdir(parents=True)
    (tmp_path / "kept" / "wheels" / f"lark-{runtime.WHEELS['lark']}-py3-none-any.whl").touch()
    (tmp_path / "kept" / "wheels" / f"numpy-{runtime.WHEELS['numpy']}-cp311-cp311-win_amd64.whl").touch()
    said = refusal("--runtime", "kept")
    assert "pyodide@" in said and "numpy==" in said and "lark==" not in said


def test_no_npm_and_no_network_are_told_apart(refusal, tmp_path, monkeypatch):
    monkeypatch.setattr(runtime, "cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "needs `npm`" in refusal()
    (tmp_path / "npm").write_text(f"#!{sys.executable}\nraise SystemExit('npm error code ENOTFOUND')")
    (tmp_path / "npm").chmod(0o755)
    said = refusal()
    assert "npm could not fetch" in said and "--runtime" in said and "ENOTFOUND" in said
    assert not list((tmp_path / "cache").iterdir())


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("P(a) = = 1\nP(a)", "set.prob:1:8:"),
        ("P(a) = 0.5", "no question to practise"),
        ("P(a) = 0.5; P(a) = 0.6\n(a) P(~a)", "contradictory"),
        ('load "FOLDER/facts.prob"\nP(~a)', "by its path from the set's folder"),
    ],
)
def test_a_faulty_set_is_refused(refusal, tmp_path, text, said):
    (tmp_path / "facts.prob").write_text("P(a) = 0.5")
    (tmp_path / "set.prob").write_text(text.replace("FOLDER", str(tmp_path)))
    assert said in refusal("set.prob")


def test_two_sets_cannot_share_a_page(refusal):
    assert "would both become practice-week-1.html" in refusal("week 1.md", "other/Week-1.prob")


def test_an_installed_wheel_builds_from_a_copy_of_the_runtime_with_no_npm(site, tmp_path):
    source = tmp_path / "source"
    for name in ("symprob", "grammar", "examples"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    pip = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "-w", tmp_path, source]
    subprocess.run(pip, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    (tmp_path / "copy").symlink_to(runtime.fetched(print).folder)
    (tmp_path / "node").symlink_to(shutil.which("node"))
    command = [sys.executable, "-m", "symprob", "site", "--runtime", "../copy", "-o", "../out"]
    subprocess.run(command, cwd=tmp_path / "installed", env=os.environ | {"PATH": str(tmp_path)}, check=True)
    assert contents(next((tmp_path / "out").glob("symprob-*"))) == contents(next(site.glob("symprob-*")))
    (licences,) = (tmp_path / "out").glob("*/licences.txt")
    notices = licences.read_text(encoding="utf-8").split("\n==== ")[1:]
    assert [notice.split()[0] for notice in notices] == [*runtime.MODULES, *runtime.WHEELS]
    assert all("licen" in notice.lower() or "permission" in notice.lower() for notice in notices)
