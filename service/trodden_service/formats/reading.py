"""What every reader shares: limits on size, and errors that name the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from pydantic import ValidationError

from trodden.errors import InvalidInput


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Report a ValueError or an OSError as a fault of this file."""
    try:
        yield
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        place = ".".join(map(str, fault["loc"]))
        raise InvalidInput(f"{path}: {place}{': ' * bool(place)}{fault['msg']}") from None
    except OSError as error:
        raise InvalidInput(f"{error.filename or path}: {error.strerror or error}") from None
    except ValueError as error:
        raise InvalidInput(f"{path}: {error}") from None


def open_text(path: Path) -> TextIO:
    return path.open(encoding="utf-8-sig", errors="replace")


def read_text(path: Path, limit: int) -> str:
    with open_text(path) as file:
        text = file.read(limit + 1)
    require_text(text)
    if len(text) > limit:
        raise ValueError(f"a file of this kind may have at most {limit:,} characters")
    return text


def require_text(text: str) -> None:
    if "\0" in text:
        raise ValueError("this is not UTF-8 text: if it is UTF-16 or a workbook, save it as UTF-8")


def shown(text: str) -> str:
    """Quote a piece of a file in a message."""
    return repr(text if len(text) <= 40 else text[:40] + "…")
