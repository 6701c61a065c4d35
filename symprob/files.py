"""Reading and writing the user's files."""

from __future__ import annotations

import logging
import os
import tempfile
from collections.abc import Iterable
from functools import partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from symprob.errors import InputError
from symprob.limits import MAX_FILE_BYTES

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # What it warns of is an error here.
_PIECE = 2**20


class Text(NamedTuple):
    text: str
    encoding: str


def decoded(data: bytes, name: str) -> Text:
    from bs4 import UnicodeDammit

    found = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text, encoding = found.unicode_markup or "", found.original_encoding or ""
    if data and (found.contains_replacement_characters or not encoding.startswith(("utf", "windows-1252"))):
        raise InputError(f"{name}: this is not text in UTF-8, UTF-16 or Windows-1252")
    return Text(text, encoding)


def _within(stream: BinaryIO, name: str, limit: int) -> bytes:
    pieces = islice(iter(partial(stream.read, _PIECE), b""), limit // _PIECE + 1)  # One read would set aside it all.
    if len(data := b"".join(pieces)) > limit:
        raise InputError(f"{name}: the file is larger than {limit // 10**6} MB")
    return data


def read_stream(stream: BinaryIO, name: str) -> str:
    return decoded(_within(stream, name, MAX_FILE_BYTES), name).text


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    try:
        with path.open("rb") as stream:
            return _within(stream, str(path), limit)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None


def read_text(path: Path) -> str:
    return decoded(read_bytes(path), str(path)).text


def check_not_an_input(output: Path, inputs: Iterable[Path]) -> None:
    if os.path.exists(output) and any(os.path.exists(path) and output.samefile(path) for path in inputs):
        raise InputError(f"{output}: the output would overwrite an input")


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{path}: cannot make this folder: {error.strerror}") from None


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
