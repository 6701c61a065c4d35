"""Reading and writing the user's files."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from symprob.errors import InputError
from symprob.limits import MAX_FILE_BYTES


def read_stream(stream: BinaryIO, name: str) -> str:
    from charset_normalizer import from_bytes

    data = stream.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{name}: the file is larger than {MAX_FILE_BYTES // 10**6} MB")
    # Mathematics looks like noise to the library's own ranking, which then takes the UTF-8 for `¬` as `Â¬`.
    # Of the readings that are valid, the right one has the fewest characters.
    readings = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100, preemptive_behaviour=False)
    if not readings:
        raise InputError(f"{name}: this is not text in UTF-8, UTF-16 or Windows-1252")
    return min(map(str, readings), key=len)


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            return read_stream(stream, str(path))
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None


def check_not_an_input(output: Path, inputs: Iterable[Path]) -> None:
    if os.path.exists(output) and any(os.path.exists(path) and output.samefile(path) for path in inputs):
        raise InputError(f"{output}: the output would overwrite an input")


def write_text(path: Path, text: str) -> None:
    write_file(path, text.replace("\n", os.linesep))


def write_file(path: Path, contents: str | bytes, *, make_folder: bool = False) -> None:
    """Write the whole file or leave it as it was. Text keeps its own line ends."""
    data = contents.encode(errors="replace") if isinstance(contents, str) else contents
    try:
        if make_folder:
            path.parent.mkdir(exist_ok=True)
        if path.exists() and not path.is_file():  # A device or a pipe cannot be replaced.
            path.write_bytes(data)
            return
        target = path.resolve()
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".symprob-") as folder:
            draft = Path(folder, target.name)
            draft.write_bytes(data)
            if target.exists():
                draft.chmod(target.stat().st_mode)
            os.replace(draft, target)
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror}") from None
