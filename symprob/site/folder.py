"""Writing a site into a folder that may also hold the user's own files."""

from __future__ import annotations

import json
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from symprob.errors import InputError
from symprob.files import write_file
from symprob.site.packs import Files

# It lists the digest of each file that symprob wrote. Any other file, or one changed since, is the user's.
RECORD = ".symprob-site.json"


def _entry(name: str, data: bytes) -> tuple[str, str]:
    return name, sha256(data).hexdigest()


def _recorded(folder: Path) -> set[tuple[str, str]]:
    try:
        entries = {(str(name), str(digest)) for name, digest in json.loads((folder / RECORD).read_bytes())}
    except FileNotFoundError:
        return set()
    except (ValueError, TypeError):
        raise InputError(f"{folder / RECORD}: symprob did not write this; move it, or choose another folder") from None
    return {entry for entry in entries if (folder / entry[0]).resolve().is_relative_to(folder.resolve())}


def write_site(folder: Path, files: Files) -> None:
    """Replace the site that is there. If a file of the user's is in the way, nothing is written."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: this is a file, and a site is a folder")
    old, new = _recorded(folder), {_entry(name, data) for name, data in files.items()}
    names = {name for name, _ in old | new}
    there = {_entry(name, (folder / name).read_bytes()) for name in names if (folder / name).is_file()}
    if taken := sorted(name for name, _ in there - old - new if name in files):
        raise InputError(f"{folder / taken[0]}: symprob did not write this; move it, or choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    write_file(folder / RECORD, json.dumps(sorted(old | new)))  # so that a build that is cut short can be redone
    for name in sorted((name for name, _ in new - there), key=lambda name: "/" not in name):  # The pages go last.
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_file(folder / name, files[name])
    for name in (name for name, _ in there & old if name not in files):
        (folder / name).unlink()
        with suppress(OSError):
            for parent in Path(name).parents[:-1]:
                (folder / parent).rmdir()
    write_file(folder / RECORD, json.dumps(sorted(new)))
