"""Spreadsheet files."""

import io
import re
import zipfile
import zlib
from dataclasses import replace

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from grouprec_dsl.data.columns import Sheet
from grouprec_dsl.data.kinds import Spelling
from grouprec_dsl.data.layout import Grid, Header, find_table
from grouprec_dsl.data.limits import MAX_BYTES, check_limit, check_shape
from grouprec_dsl.data.records import spell
from grouprec_dsl.diagnostics import Source, Span, error, warning
from grouprec_dsl.names import fold


def read_workbook(
    content: bytes, name: str, sheet: str | None, spelling: Spelling, header: Header, span: Span
) -> Sheet:
    """The named worksheet, or else the first visible one that is more than a page of notes."""
    try:
        _check_size(content, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        tells_merges = not name.lower().endswith(".ods")
        titles = _candidates(book, name, sheet, span)
        worksheets = (book.get_sheet_by_name(title, load_merged_cells=tells_merges) for title in titles)
        filled = (worksheet for worksheet in worksheets if worksheet.width)
        if (first := next(filled, None)) is None:
            raise error(Source(name).span, "there is no table here: it is empty")
        may_be_notes = first.width == 1 and header is not Header.NONE
        worksheet = next((later for later in filled if later.width > 1), first) if may_be_notes else first
        rows = worksheet.to_python(skip_empty_area=False)
    except (CalamineError, zipfile.BadZipFile, zlib.error, NotImplementedError) as cause:
        hint = "save it again as .xlsx, without a password, or as CSV"
        raise error(Source(name).span, f"this is not a readable workbook: {cause}", hint) from None
    natives = [[_native(cell) for cell in column] for column in zip(*rows, strict=True)]
    check_shape(name, len(rows), len(natives))
    for (top, left), (bottom, right) in worksheet.merged_cell_ranges if tells_merges else ():
        # A cell merged down several rows holds for each of them. One merged across columns is a heading.
        if left == right < len(natives):
            for row in range(top + 1, min(bottom + 1, len(rows))):
                natives[left][row] = natives[left][top]
    table = find_table(Grid(name, [spell(column, spelling) for column in natives], spelling, natives=natives), header)
    if worksheet is first:
        return table
    note = warning(span, f'the sheet "{worksheet.name}" is read, since "{first.name}" has only one column')
    return replace(table, warnings=[note, *table.warnings])


def _candidates(book: CalamineWorkbook, name: str, sheet: str | None, span: Span) -> list[str]:
    worksheets = [found for found in book.sheets_metadata if found.typ == SheetTypeEnum.WorkSheet]
    if sheet is None:
        return [found.name for found in worksheets if found.visible == SheetVisibleEnum.Visible]
    if titles := [found.name for found in worksheets if fold(found.name) == fold(sheet)]:
        return titles
    hint = "its sheets are " + ", ".join(f'"{found.name}"' for found in worksheets)
    raise error(span, f'"{name}" has no sheet "{sheet}"', hint)


def _native(cell: object) -> object:
    """A workbook has no integers, and calamine has no blanks."""
    if type(cell) is float and cell.is_integer() and abs(cell) < 1e16:
        return int(cell)
    return None if cell == "" else cell


def _check_size(content: bytes, name: str) -> None:
    """A small file can unpack to a huge one, and one far-off cell makes calamine allocate all those before it."""
    if not content.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_limit(Source(name), sum(part.file_size for part in archive.infolist()), MAX_BYTES, "bytes when unpacked")
        for part in archive.namelist():
            with archive.open(part) as file:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', file.read(4096))
            if corner:
                columns = sum((letter - ord("@")) * 26**power for power, letter in enumerate(corner[1][::-1]))
                check_shape(name, int(corner[2]), columns)
