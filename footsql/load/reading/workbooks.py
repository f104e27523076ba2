"""Reads the sheets of an Excel or OpenDocument workbook."""

from datetime import timedelta
from io import BytesIO

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum

from footsql.errors import LoadError
from footsql.load.reading.grid import Grid, check_shape, grid_of_sheet
from footsql.load.reading.records import cell_text


class Workbook:
    def __init__(self, data: bytes) -> None:
        try:
            self._book = CalamineWorkbook.from_filelike(BytesIO(data))
        except PasswordError as error:
            raise LoadError("The workbook has a password. Save a copy without one.") from error
        except CalamineError as error:
            raise LoadError(f"It is damaged, or not a workbook ({error}). Save it again as .xlsx or CSV.") from error

    def sheet_names(self) -> list[str]:
        return [sheet.name for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]

    def grid(self, name: str) -> Grid:
        """Return a sheet's cells. A row's line is its number in the sheet."""
        try:
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=False)
        except CalamineError as error:
            raise LoadError(f"The sheet is damaged ({error}). Save the workbook again.") from error
        check_shape(sheet.height, sheet.width)
        rows = ([_text(cell) for cell in row] for row in sheet.to_python())
        rows_above, _ = sheet.start or (0, 0)
        return grid_of_sheet(rows, first_line=rows_above + 1)


def _text(cell: object) -> str:
    """A date is written with its year first, so that it cannot be misread."""
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        hours, minutes = divmod(minutes, 60)
        return f"{hours:02}:{minutes:02}:{seconds:02}"
    return cell_text(cell)
