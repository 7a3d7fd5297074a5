"""How long work tells its caller where it is."""


class Progress:
    """Hears nothing. Jobs pass a subclass that records and shows what it hears."""

    def advance(self, stage: str, done: int = 0, total: int = 0) -> None:
        """A total of zero means that the stage's length is unknown."""

    def warn(self, note: str) -> None:
        """Something to know before waiting for the result, which has the note too."""

    def record(self, curve: str, series: str, step: int, value: float) -> None:
        """Add a point to one line of a training curve."""


SILENT = Progress()
