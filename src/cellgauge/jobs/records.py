"""A stage's result is a folder with `record.json`, which holds its status and, unless that is `ok`, the reason."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

RECORD_FILE = "record.json"
FAILURES = ("failed", "timeout")


def read_record(folder: Path | str) -> dict[str, Any]:
    return json.loads(Path(folder, RECORD_FILE).read_text())


def write_record(folder: Path, record: Mapping[str, Any]) -> None:
    (folder / RECORD_FILE).write_text(json.dumps(record, default=_plain))


def _plain(value: Any) -> Any:
    """A method's notes may hold anything, and must not cost the run its record."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


def has_failed(folder: Path | str) -> bool:
    """Whether the stage has run and failed, in whole or in one of its scores."""
    if not Path(folder, RECORD_FILE).exists():
        return False
    record = read_record(folder)
    return any(part["status"] in FAILURES for part in (record, *record.get("scores", ())))
