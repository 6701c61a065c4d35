"""One sheet of an Excel workbook as rows of text, from the values that were saved with it."""

from __future__ import annotations

import datetime
import warnings
from collections.abc import Iterator
from io import BytesIO
from typing import Any
from zipfile import BadZipFile, ZipFile

from openpyxl import load_workbook

from symprob.errors import InputError, SymprobError
from symprob.language.formats.spreadsheets import Row
from symprob.language.hints import did_you_mean
from symprob.limits import MAX_DATA_BYTES


def rows_of_sheet(data: bytes, name: str, wanted: str | None) -> list[Row]:
    try:
        with warnings.catch_warnings(action="ignore"):  # They are about styles and other things that are not read.
            return _read(data, name, wanted)
    except SymprobError:
        raise
    except Exception as error:  # The library lets out whatever a damaged part makes its parsers raise.
        raise InputError(f"{name}: this is no `.xlsx` workbook that can be read; save it as one, or as CSV") from error


def _read(data: bytes, name: str, wanted: str | None) -> list[Row]:
    parts = ZipFile(BytesIO(data))
    if sum(member.file_size for member in parts.infolist()) > MAX_DATA_BYTES:
        raise InputError(f"{name}: unpacked, the workbook is larger than {MAX_DATA_BYTES // 10**6} MB; save it as CSV")
    if parts.testzip():  # The library would pass over a sheet that it cannot find.
        raise BadZipFile
    book = load_workbook(BytesIO(data), read_only=True)
    if wanted is None:
        titles = [s.title for s in book.worksheets if s.sheet_state == "visible" and next(_filled(s), None)]
        if titles[1:]:
            raise InputError(f'{name}: it has the sheets {", ".join(titles)}; name one, as in `sheet "{titles[0]}"`')
        wanted = next(iter(titles), book.worksheets[0].title)
    if wanted not in book.sheetnames:
        raise InputError(f"{name}: it has no sheet `{wanted}`{did_you_mean(wanted, book.sheetnames)}")
    rows = list(_filled(book[wanted]))
    if any(cell.data_type == "f" for _, cells in rows for cell in cells):
        formulas = {(line, i) for line, cells in rows for i, cell in enumerate(cells) if cell.data_type == "f"}
        saved = dict(_rows(load_workbook(BytesIO(data), read_only=True, data_only=True)[wanted]))
        for line, i in sorted(formulas):
            if saved[line][i].value is None and saved[line][i].data_type == "n":  # One that gave "" is text.
                raise InputError(f"{name}:{line}: a formula has no saved value; open the workbook and save it")
        rows = [(line, saved[line]) for line, _ in rows]
    texts = (Row(line, tuple(_text(cell.value) for cell in cells)) for line, cells in rows)
    return [row for row in texts if any(row.cells)]


def _rows(sheet: Any) -> Iterator[tuple[int, tuple[Any, ...]]]:
    sheet.reset_dimensions()  # Some programs write a wrong size, which would cut rows off.
    return enumerate(sheet.iter_rows(), 1)


def _filled(sheet: Any) -> Iterator[tuple[int, tuple[Any, ...]]]:
    return ((line, cells) for line, cells in _rows(sheet) if any(cell.value is not None for cell in cells))


def _text(value: object) -> str:
    """A number has the 15 digits that Excel keeps, so 0.1 + 0.2 is 0.3."""
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    return "" if value is None else str(value).strip()
