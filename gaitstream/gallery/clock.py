"""Whether the clock can be believed. What expires is gone for good, so a leap must not count."""

from gaitstream.gallery.store import DAY, HOUR, Gallery, from_stored, now

LONGEST_GAP_DAYS = 300
"""Between two uses of a gallery. It is under a year, since a wrong year is the usual slip."""
DOUBT_DAYS = 7
"""A clock that has run on for this long after its leap is believed."""


def doubt(gallery: Gallery) -> str | None:
    """Return why nothing may expire now, if the clock has leapt ahead."""
    time, believed = now(), gallery.recall("clock")
    since = gallery.recall("doubted_since")
    if time - believed > LONGEST_GAP_DAYS * DAY:
        if since is None or not since <= time < since + LONGEST_GAP_DAYS * DAY:
            gallery.remember(doubted_since=(since := time))
        if time - since < DOUBT_DAYS * DAY:
            return (
                f"The clock says {from_stored(time):%Y-%m-%d}, and the gallery was last used on "
                f"{from_stored(believed):%Y-%m-%d}, so nothing expires for now. Put the clock "
                "right or, if it is right, run `gaitstream people purge --trust-clock`."
            )
    if since is not None or time - believed > HOUR:
        believe(gallery)
    return None


def believe(gallery: Gallery) -> None:
    gallery.remember(clock=now(), doubted_since=None)
