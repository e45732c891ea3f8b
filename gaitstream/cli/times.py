"""Times as people type them."""

import re
from datetime import UTC, datetime, timedelta

from gaitstream.errors import SetupError

UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}


def typed_time(text: str | None, end_of_day: bool = False) -> datetime | None:
    """Read a local time, a time with its zone, or how long ago."""
    if text is None:
        return None
    try:
        if ago := re.fullmatch(r"\s*(\d+(?:\.\d+)?) ?([smhdw])\s*", text):
            return datetime.now(UTC) - timedelta(**{UNITS[ago[2]]: float(ago[1])})
        moment = datetime.fromisoformat(text.strip())
        whole_day = end_of_day and re.fullmatch(r"\d{4}-?\d\d-?\d\d", text.strip())
        return (moment + timedelta(days=1) if whole_day else moment).astimezone()
    except (ValueError, OverflowError):
        forms = "2030-01-31, '2030-01-31 08:00', or 30m, 2h or 7d for that long ago"
        raise SetupError(f"{text!r} is not a time. Write {forms}.") from None
