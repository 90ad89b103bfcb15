"""The cells of a column of tags, with their places for messages."""

from typing import TypeAlias

from mlrepro.datasets.formats.table import Table

#: The items of each distinct cell.
Items: TypeAlias = dict[str, list[str]]

_LONGEST_SHOWN = 80


class TagColumn:
    def __init__(self, table: Table, position: int) -> None:
        self.table = table
        self.name = table.names[position]
        self.cells = table.text(position)

    def place(self, cell: str) -> str:
        """Where this cell first occurs."""
        return self.table.place(self.cells.index(cell))

    def fault(self, cell: str, cause: str) -> ValueError:
        """An error that shows the cell and its place, and then the `cause`."""
        shown = cell
        if len(cell) > _LONGEST_SHOWN:
            shown = cell[:_LONGEST_SHOWN] + "…"
        return ValueError(f"{self.place(cell)} has {shown!r} in column {self.name!r}, {cause}")
