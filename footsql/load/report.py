"""What a load tells the user."""

from dataclasses import dataclass, field

from footsql.errors import LoadError, counted


@dataclass
class Load:
    """The outcome for one file. A file that was loaded before and changes nothing keeps its earlier `load_id`."""

    load_id: int
    file: str
    table: str
    added: int
    changed: int
    unchanged: int
    problems: int
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        summary = (
            f"Load {self.load_id}: {self.file} into {self.table}: "
            f"{self.added:,} added, {self.changed:,} changed, {self.unchanged:,} unchanged."
        )
        if self.problems:
            summary += f" {counted(self.problems, 'problem')}: see load_problems."
        return "\n  ".join([summary, *self.notes])


class FilesRefused(LoadError):
    """Some files could not be loaded. `loads` holds the outcomes of the others, which were."""

    def __init__(self, refusals: list[str], loads: list[Load]) -> None:
        total = len(refusals) + len(loads)
        message = "\n  ".join(refusals)
        if total > 1:
            message = f"{len(refusals):,} of {total:,} files could not be loaded:\n  {message}"
        super().__init__(message)
        self.loads = loads


@dataclass
class Outcome:
    """What a command has done so far."""

    loads: list[Load] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)

    def refuse(self, file: str, error: LoadError) -> None:
        self.refusals.append(f"{file}: {error.message}")
