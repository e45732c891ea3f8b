"""The history as CSV that a spreadsheet opens as it is meant."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from datetime import datetime, tzinfo

from gaitstream.gallery import audit, history
from gaitstream.gallery.store import Gallery

COLUMNS = (
    "time",
    "type",
    "camera",
    "person",
    "person_id",
    "status",
    "reason",
    "score",
    "threshold",
    "direction",
    "cycles",
    "input",
    "track",
    "model",
    "local_time",
    "start_s",
    "end_s",
    "by",
    "original_person",
    "original_reason",
)
"""New columns go at the end. Candidates are left out: a near miss is no identification."""
CHUNK_CHARACTERS = 65_536
"""Sent at once, since handing over each line by itself would cost more than making it."""

_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")
"""Where a formula could begin. Where the decimal mark is a comma, a semicolon starts a cell."""


def as_text(cell: object) -> object:
    """Keep a spreadsheet from running a cell as a formula.

    >>> as_text("=1+1"), as_text("Jean-Luc"), as_text(-0.5)
    ("'=1+1", 'Jean-Luc', -0.5)
    """
    return _FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell


def to_csv(events: Iterable[history.Json], zone: tzinfo | None = None) -> Iterator[str]:
    """Yield the file in pieces. Its byte order mark tells Excel that it is UTF-8.

    Both times are in `zone`. With none, `time` is UTC and `local_time` is this machine's.
    """
    text = io.StringIO()
    text.write("\ufeff")
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    for event in events:
        local = datetime.fromisoformat(event["time"]).astimezone(zone)
        fields = event | event["data"] | {"local_time": local.isoformat(" ")[:19]}
        fields |= {f"original_{key}": value for key, value in fields.get("original", {}).items()}
        if zone:
            fields["time"] = local.isoformat()
        writer.writerow([as_text(fields.get(column)) for column in COLUMNS])
        if text.tell() > CHUNK_CHARACTERS:
            yield text.getvalue()
            text.seek(0)
            text.truncate()
    yield text.getvalue()


def history_csv(
    gallery: Gallery, where: history.Filter | None = None, zone: tzinfo | None = None
) -> Iterator[str]:
    """Export the events that match, and note that in the audit log."""
    audit.log_history_export(gallery, where and where.person_id)
    return to_csv(history.everything(gallery, where), zone)
