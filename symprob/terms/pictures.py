"""What a picture shows, apart from how it is drawn."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Picture:
    """The answer to `tree`, `table`, `graph` or `plot`."""
