"""Reads the sheets of an XLSX file as text. The reader is native code, so call this in a child process.

The reader allocates a sheet's whole area. The size check explains the usual mistakes; it is not what bounds the reader.
"""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal

from msgspec import Struct
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from playground.language.phrases import UserError

from . import wording

MAX_UNPACKED = 60 * 2**20
MAX_AREA = 2_000_000
FILLED_CELL = re.compile(rb"""<(?:\w{1,20}:)?c\s[^<>]{0,200}?\br=["']([A-Za-z]+)(\d{1,12})["'][^<>]{0,200}(?<!/)>""")


class ErrorCell(Struct, frozen=True):
    """A cell whose formula has failed. Its value is the error as a spreadsheet shows it, such as #N/A."""

    line: int
    index: int
    value: str

    @property
    def address(self) -> str:
        letters = ""
        number = self.index + 1
        while number:
            number, remainder = divmod(number - 1, 26)
            letters = chr(ord("A") + remainder) + letters
        return f"{letters}{self.line}"


class Sheet(Struct, frozen=True):
    name: str
    rows: list[list[str]]
    # The rows leave out this many empty columns at the left.
    first_column: int
    error_cells: list[ErrorCell]


def visible_sheets(data: bytes) -> Iterator[Sheet]:
    """Yield each sheet that is not hidden. Raise `UserError`."""
    try:
        _check_size(data)
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
            for sheet in workbook.sheets_metadata:
                if sheet.visible == SheetVisibleEnum.Visible:
                    yield _read_sheet(workbook.get_sheet_by_name(sheet.name, load_merged_cells=False))
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
        raise UserError(wording.UNREADABLE_WORKBOOK()) from None


def _read_sheet(sheet: CalamineSheet) -> Sheet:
    # Empty rows at the top are kept, so that a row has the number that the spreadsheet shows.
    rows: Sequence[Sequence[object]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    _, first_column = sheet.start or (0, 0)
    error_cells = []
    for line, row in enumerate(rows, 1):
        for index, value in enumerate(row):
            if isinstance(value, CellError):
                error_cells.append(ErrorCell(line, index, value.value))
    texts = [[_cell_text(value) for value in row[first_column:]] for row in rows]
    return Sheet(sheet.name, texts, first_column, error_cells)


def _check_size(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            raise UserError(wording.UNREADABLE_WORKBOOK())
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
            raise UserError(wording.WORKBOOK_TOO_LARGE(megabytes=MAX_UNPACKED >> 20))
        if sum(_area(archive.read(member)) for member in archive.infolist()) > MAX_AREA:
            raise UserError(wording.WORKBOOK_TOO_WIDE(limit=MAX_AREA))


def _area(sheet: bytes) -> int:
    """Return the number of cells from A1 to the last filled row and column."""
    height = 0
    column_letters = set()
    for cell in FILLED_CELL.finditer(sheet):
        height = max(height, int(cell[2]))
        column_letters.add(cell[1][:4].upper())
    return height * max(map(_column_number, column_letters), default=0)


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number


def _cell_text(value: object) -> str:
    """Write a value as a spreadsheet shows it: 42 and not 42.0, with no exponent and 15 significant digits."""
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        if value.is_integer() and abs(value) < 2**53:
            return str(int(value))
        return format(Decimal(f"{value:.15g}"), "f")
    if isinstance(value, datetime):
        return value.isoformat(" ")
    return str(value).replace("\r\n", "\n")
