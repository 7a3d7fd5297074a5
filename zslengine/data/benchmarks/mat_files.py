"""Variables in MATLAB files, checked as they are taken out."""

from pathlib import Path

import numpy as np

from zslengine.core.errors import UserError, first_line, some


class MatFile:
    """Only the named variables are loaded, since the features beside them can take a gigabyte."""

    def __init__(self, path: Path, *variables: str) -> None:
        from scipy.io import loadmat  # slow to import, and every page imports this file through Split

        self.path = path
        if not path.is_file():
            raise UserError(f"{path} is missing. Restore it from the archive.")
        try:
            self._loaded = loadmat(path, variable_names=variables)
        except NotImplementedError as error:
            raise UserError(f"{path} is in MATLAB's 7.3 format. Save it again with the option -v7.") from error
        except Exception as error:  # SciPy raises a different type for each kind of damage
            raise UserError(f"{path} is not a whole .mat file ({first_line(error)}). Download it again.") from error

    def __contains__(self, variable: str) -> bool:
        return variable in self._loaded

    def fault(self, variable: str, cause: str) -> UserError:
        return UserError(f"{self.path}: {variable} {cause}. Correct or restore it.")

    def strings(self, variable: str) -> list[str]:
        """From a cell array, or from a matrix of characters padded with spaces."""
        cells = [np.ravel(cell) for cell in self._get(variable).ravel()]
        if not all(cell.size == 1 and cell.dtype.kind == "U" for cell in cells):
            raise self.fault(variable, "is not a list of names")
        return [str(cell[0]).strip() for cell in cells]

    def table(self, variable: str, rows: int | None = None) -> np.ndarray:
        """Finite numbers. `rows` is their count along the stored first axis, or else along the second."""
        table = self._get(variable)
        if table.ndim != 2 or table.dtype.kind not in "fiub" or not np.isfinite(table).all():
            raise self.fault(variable, "is not a matrix of finite numbers")
        if rows is not None and rows not in table.shape:
            raise self.fault(variable, f"is {table.shape[0]} x {table.shape[1]}, where one side should be {rows}")
        return table if rows in (None, len(table)) else table.T

    def columns(self, variable: str, count: int) -> np.ndarray:
        """As `table`, for a variable that is published with one column an item. Only a square one could mislead."""
        table = self.table(variable, count)
        return table.T if table.shape[1] == count else table

    def indices(self, variable: str, count: int, column: int | None = None) -> np.ndarray:
        """MATLAB's numbers from 1 to `count`, as indices from 0."""
        table = self.table(variable)
        if column is not None and table.shape[1] <= column:
            raise self.fault(variable, f"has no column {column + 1}")
        numbers = table.ravel() if column is None else table[:, column]
        if strays := np.setdiff1d(numbers, np.arange(1, count + 1)).tolist():
            raise self.fault(variable, f"holds {some(f'{stray:g}' for stray in strays)}, outside 1 to {count}")
        return numbers.astype(int) - 1

    def _get(self, variable: str) -> np.ndarray:
        if variable not in self:
            raise self.fault(variable, "is missing")
        value = self._loaded[variable]
        return value if isinstance(value, np.ndarray) else value.toarray()  # TF-IDF may be stored sparse
