"""A link to one moment in the user's own recorder."""

import re
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

MARGIN = timedelta(seconds=3)
"""A walk's times are those of its gait cycles. The walker is in view a little longer."""

_FIELD = re.compile(r"\{(camera|(start|end)(?:(_ms)|(_utc)?:([^{}]+))?)\}")


def checked_link(template: str) -> str:
    """Return the template, or raise ValueError."""
    if not re.match(r"https?://[^/?#@\s]+([/?#]|$)", template, re.IGNORECASE):
        raise ValueError("should be an http:// or https:// URL with no login in it")
    if re.search("[{}]", _FIELD.sub("", template)):
        raise ValueError(
            "has an unknown {field}. There are {camera}, {start}, {end} and their forms"
        )
    return template


def link_to(template: str, camera: str, started_at: datetime, ended_at: datetime) -> str:
    """Fill a template in.

    >>> noon = datetime(2030, 1, 1, 12, tzinfo=UTC)
    >>> link_to("http://nvr/{camera}?from={start}&to={end_utc:%H:%M:%S}", "a b", noon, noon)
    'http://nvr/a%20b?from=1893499197&to=12:00:03'
    """
    times = {"start": started_at - MARGIN, "end": ended_at + MARGIN}

    def value(field: re.Match[str]) -> str:
        _, which, in_ms, in_utc, form = field.groups()
        if which is None:
            return quote(camera, safe="")
        if form:
            return quote(times[which].astimezone(UTC if in_utc else None).strftime(form), safe=":/")
        return str(int(times[which].timestamp() * (1000 if in_ms else 1)))

    return _FIELD.sub(value, template)
