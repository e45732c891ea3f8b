"""Overwrite the unused bytes of a gallery's file with zeros, while others have it open.

SQLite's `secure_delete` zeroes a deleted row, but not the copies that were left behind when its
page was rearranged. VACUUM removes those, but writes the whole file twice, and nobody else can
write meanwhile. This reads the file once, and writes only to bytes that hold no data, so it can
be cut off at any point. The offsets are those of https://www.sqlite.org/fileformat2.html.

Two kinds of unused byte are not looked for, as `secure_delete` has zeroed them: gaps of up to three
bytes between cells, and the end of a long row's last page. So every connection that deletes from
a gallery must have it on.

It must run as a process of its own: closing a descriptor of a file drops all of the process's
locks on that file, SQLite's too.
"""

import mmap
import os
import sqlite3
import struct
import sys
import time
from collections.abc import Iterator
from contextlib import closing

FILE_HEADER_BYTES = 100
PAGE_HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}
"""For each kind of b-tree page, by its first byte."""
MOST_PAGES = 2**25
"""Any other page starts with a page number, whose first byte is 0 or 1 below this."""
POLL_S = 0.02
STILL_READ = 3
"""The exit status when a reader keeps old pages in the journal."""

Span = tuple[int, int]


def can_wipe(db: sqlite3.Connection) -> bool:
    """Say whether b-tree pages can be told by their first byte. Auto-vacuum adds look-alikes."""
    (pages,), (auto_vacuum,) = (
        db.execute(f"PRAGMA {name}").fetchone() for name in ("page_count", "auto_vacuum")
    )
    return pages < MOST_PAGES and not auto_vacuum


def wipe(path: str, writer_wait_s: float, reader_wait_s: float) -> bool:
    """Return False if a reader was in the way. The caller then has to empty the journal."""
    with (
        open(path, "r+b", buffering=0) as file,  # noqa: PTH123 (pathlib's import is slow)
        closing(sqlite3.connect(path, writer_wait_s, isolation_level=None)) as writer,
        closing(sqlite3.connect(path, writer_wait_s, isolation_level=None)) as other,
    ):
        # With writers locked out and the journal copied into the file, no page can change.
        writer.execute("BEGIN IMMEDIATE")
        deadline = time.monotonic() + reader_wait_s
        while not _checkpoint(other):
            if time.monotonic() > deadline:
                return False
            time.sleep(POLL_S)
        (page_bytes,), (version,) = (
            writer.execute(f"PRAGMA {name}").fetchone() for name in ("page_size", "user_version")
        )
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        zeros = bytes(page_bytes)
        for start, end in _unused(content, page_bytes):
            if not zeros.startswith(content[start:end]):
                os.pwrite(file.fileno(), zeros[: end - start], start)
        os.fsync(file.fileno())
        # Any commit makes other connections drop their cached pages, which they could write back.
        writer.execute(f"PRAGMA user_version = {version}")
        writer.execute("COMMIT")
    return True


def _checkpoint(db: sqlite3.Connection) -> bool:
    busy, frames, copied = db.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
    return not busy and bool(frames == copied)


def _unused(content: mmap.mmap, page_bytes: int) -> Iterator[Span]:
    """Yield the free pages, and in each b-tree page the gap before its cells and between them."""
    free = dict(_free_pages(content, page_bytes))
    yield from ((page + used, page + page_bytes) for page, used in free.items())
    read_header = struct.Struct(">BHHH").unpack_from
    for page in range(0, len(content), page_bytes):
        header = page or FILE_HEADER_BYTES
        kind, block, cells, first_cell = read_header(content, header)
        if kind not in PAGE_HEADER_BYTES or page in free:
            continue
        gap, floor = header + PAGE_HEADER_BYTES[kind] + 2 * cells, first_cell or 2**16
        _check(gap <= page + floor <= page + page_bytes)
        yield gap, page + floor
        while block:
            _check(floor <= block <= page_bytes - 4)
            following, size = struct.unpack_from(">HH", content, page + block)
            _check(4 <= size <= page_bytes - block)
            yield page + block + 4, page + block + size
            floor, block = block + size, following


def _free_pages(content: mmap.mmap, page_bytes: int) -> list[tuple[int, int]]:
    """Return the offset of each page on the free list, and how many of its bytes hold that list."""
    trunk, total = struct.unpack_from(">II", content, 32)
    found: list[tuple[int, int]] = []
    while trunk:
        page = (trunk - 1) * page_bytes
        _check(0 < page < len(content) and len(found) < total)
        trunk, count = struct.unpack_from(">II", content, page)
        _check(8 + 4 * count <= page_bytes)
        leaves = struct.unpack_from(f">{count}I", content, page + 8)
        found += [(page, 8 + 4 * count), *(((leaf - 1) * page_bytes, 0) for leaf in leaves)]
    _check(len(found) == total and all(0 < page < len(content) for page, _ in found))
    return found


def _check(sound: bool) -> None:
    if not sound:
        raise sqlite3.DatabaseError("the file is damaged")


if __name__ == "__main__":
    try:
        sys.exit(0 if wipe(sys.argv[1], *map(float, sys.argv[2:])) else STILL_READ)
    except (OSError, sqlite3.Error) as error:
        sys.exit(str(error))
