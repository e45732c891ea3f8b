"""Wiping deleted rows from a file that others are using."""

import random
import re
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from gaitstream.errors import SetupError
from gaitstream.gallery.store import Gallery
from tests.support.made import bytes_under


def churn(db, rng, changes):
    """Add, change and delete rows of every size. Each is filled with a word of its own."""
    db.execute("CREATE TABLE IF NOT EXISTS notes (number INTEGER PRIMARY KEY, word, text)")
    db.execute("CREATE INDEX IF NOT EXISTS notes_by_word ON notes (word)")
    db.execute("BEGIN IMMEDIATE")
    for _ in range(changes):
        word, number = f"<{rng.getrandbits(48):012x}>", rng.randrange(2000)
        if rng.random() < 0.3:
            db.execute("DELETE FROM notes WHERE number = ?", (number,))
        else:
            text = word * rng.choice([1, 5, 20, 60, 60, 900])
            db.execute("REPLACE INTO notes VALUES (?, ?, ?)", (number, word, text))
    db.execute("COMMIT")


def deleted_words(gallery, home):
    found = set(re.findall(rb"<[0-9a-f]{12}>", bytes_under(home)))
    return found - {word.encode() for (word,) in gallery.db.execute("SELECT word FROM notes")}


@pytest.mark.parametrize(  # The smallest pages give a free list of many trunk pages.
    "pragma", ["page_size = 512", "page_size = 4096", "page_size = 65536", "auto_vacuum = 2"]
)
def test_deleted_rows_go_and_all_else_stays(gallery, home, pragma):
    for statement in ("PRAGMA journal_mode = DELETE", f"PRAGMA {pragma}", "VACUUM"):
        gallery.db.execute(statement)
    gallery.db.execute("PRAGMA journal_mode = WAL")
    churn(gallery.db, random.Random(0), 5000)
    gallery.db.execute("PRAGMA secure_delete = OFF")  # As another program may have it.
    gallery.db.execute("DELETE FROM notes WHERE number % 3 = 0")
    gallery.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    before = sorted(gallery.db.iterdump())
    assert deleted_words(gallery, home)
    gallery.wipe_deleted()
    assert not deleted_words(gallery, home)
    assert sorted(gallery.db.iterdump()) == before
    assert gallery.value("PRAGMA integrity_check") == "ok"


def test_a_busy_writer_loses_nothing_and_writes_no_cached_page_back(gallery, home):
    stop, written = threading.Event(), []
    with Gallery.open() as other:
        other.db.execute("PRAGMA cache_size = 100000")
        churn(other.db, random.Random(1), 5000)
        other.db.execute("CREATE TABLE log (line)")

        def write():
            while not stop.wait(0.005):
                written.append(other.db.execute("INSERT INTO log VALUES ('')").lastrowid)

        gallery.wipe_deleted()  # With no other commit, only its own makes `other` read afresh.
        other.db.execute("UPDATE notes SET text = upper(text)")
        other.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        assert not deleted_words(gallery, home)
        churn(other.db, random.Random(2), 2000)
        (writer := threading.Thread(target=write)).start()
        gallery.wipe_deleted()
        stop.set()
        writer.join()
    assert not deleted_words(gallery, home)
    assert gallery.value("SELECT count(*) FROM log") == len(written) > 0
    assert gallery.value("PRAGMA integrity_check") == "ok"


KILLED_MIDWAY = """
import os, sys
from gaitstream.gallery.free_space import wipe

def write_half(file, zeros, start, write=os.pwrite, left=[20]):
    write(file, zeros[: len(zeros) // 2], start)
    left[0] -= 1
    if not left[0]:
        os._exit(9)

os.pwrite = write_half
wipe(sys.argv[1], 10, 10)
"""


def test_a_wipe_that_is_killed_harms_nothing_and_the_next_finishes_it(gallery, home):
    churn(gallery.db, random.Random(4), 3000)
    before = sorted(gallery.db.iterdump())
    assert subprocess.run([sys.executable, "-c", KILLED_MIDWAY, gallery.path]).returncode == 9
    with Gallery.open() as fresh:
        assert sorted(fresh.db.iterdump()) == before
        assert fresh.value("PRAGMA integrity_check") == "ok"
    churn(gallery.db, random.Random(5), 500)  # From pages that it had cached before.
    gallery.wipe_deleted()
    assert not deleted_words(gallery, home)
    assert gallery.value("PRAGMA integrity_check") == "ok"


def test_a_damaged_page_is_reported_and_left_as_it_is(gallery):
    churn(gallery.db, random.Random(3), 10)
    page = gallery.value("SELECT rootpage FROM sqlite_master WHERE name = 'notes_by_word'")
    gallery.close()
    content = bytearray(gallery.path.read_bytes())
    start = (page - 1) * 4096
    content[start + 5 : start + 7] = (5000).to_bytes(2)  # Its cells start beyond its end.
    gallery.path.write_bytes(content)
    with closing(Gallery.open()) as damaged, pytest.raises(SetupError, match="damaged"):
        damaged.wipe_deleted()
    assert gallery.path.read_bytes()[start : start + 4096] == content[start : start + 4096]
