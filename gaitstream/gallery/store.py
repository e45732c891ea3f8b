"""The connection to the gallery's file: opening, upgrading, transactions and the change lock."""

import fcntl
import os
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Self

from gaitstream.errors import InputError, SetupError
from gaitstream.gallery.schema import APPLICATION_ID, STEPS, VERSION
from gaitstream.home import state_folder

FILE_NAME = "gallery.sqlite3"
BUSY_TIMEOUT_S = 120
"""A writer waits this long for another: enough to restore or upgrade a large history."""
READER_WAIT_S = 10.0
"""An erasure waits this long for readers of the old pages. Writers wait with it."""
CHECKPOINT_POLL_S = 0.02
IDLE_JOURNAL_BYTES = 2**24
"""The journal shrinks to this after a restore or an upgrade has made it as large as the file."""
HOUR = 3_600_000_000
"""In the tables' unit, microseconds."""
DAY = 24 * HOUR
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

StorageError = sqlite3.OperationalError
"""The file is locked, or cannot be written."""


class NotFoundError(InputError):
    """There is no such person or walk."""


class ConflictError(InputError):
    """The name or the walk is someone else's."""


def now() -> int:
    """Return the time as the tables hold it."""
    return time.time_ns() // 1000


def to_stored(moment: datetime) -> int:
    """Convert a time to microseconds since 1970. One with no zone is taken as local."""
    return ((moment if moment.tzinfo else moment.astimezone()) - EPOCH) // timedelta(microseconds=1)


def from_stored(microseconds: int) -> datetime:
    return EPOCH + timedelta(microseconds=microseconds)


class Gallery:
    """An open gallery. Many processes may each have one; a thread should have its own.

    As a context manager it closes the file, and turns a full disk or a damaged file into a
    SetupError.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.model_path = path.with_name("model.cache")
        self.draft_path = path.with_name("gallery.draft")
        """For the lock's holder to work in. An erasure removes what a crash left there."""
        self._locked = False
        try:
            # Closing any descriptor of a file drops the process's locks on it, SQLite's too,
            # so an existing file is never opened here.
            if not path.exists():
                path.touch(mode=0o600)
            self.db = sqlite3.connect(
                path, timeout=BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False
            )
        except (OSError, sqlite3.Error) as error:
            raise SetupError(f"Cannot open the gallery {path}: {error}.") from None
        try:
            self._prepare()
        except BaseException as error:
            self.__exit__(type(error), error, None)
            raise

    @classmethod
    def open(cls) -> Self:
        """Open the gallery in the state folder, making it if there is none."""
        return cls(state_folder() / FILE_NAME)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        self.close()
        if type(error) is sqlite3.DatabaseError:
            raise SetupError(
                f"{self.path} is damaged ({error}). Move that one file out of the state folder, "
                "and run `gaitstream restore BACKUP`. Then delete it: no erasure reaches it."
            ) from None
        if isinstance(error, sqlite3.OperationalError):
            raise SetupError(f"Cannot use the gallery {self.path}: {error}.") from error

    def close(self) -> None:
        self.db.close()

    @property
    def id(self) -> str:
        return str(self.value("SELECT id FROM gallery"))

    @property
    def former_id(self) -> str | None:
        """The id before another gallery's backup was restored, whose model may be replaced."""
        former: str | None = self.recall("former_id")
        return former

    @property
    def generation(self) -> int:
        return int(self.value("SELECT generation FROM gallery"))

    def advance(self, beyond: int = 0) -> None:
        """Mark every model made so far as out of date."""
        self.db.execute("UPDATE gallery SET generation = max(generation, ?) + 1", (beyond,))

    def recall(self, column: str) -> Any:
        """Return a column of the `gallery` table."""
        return self.value(f"SELECT {column} FROM gallery")

    def remember(self, **facts: str | float | None) -> None:
        """Set columns of the `gallery` table. Writes only if one has changed."""
        for column, fact in facts.items():
            if self.recall(column) != fact:
                self.db.execute(f"UPDATE gallery SET {column} = ?", (fact,))

    def value(self, query: str, *parameters: object) -> Any:
        """Return the first column of the first row, or None if there is no row."""
        rows = self.db.execute(query, parameters).fetchall()
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """Make all the changes or none, on one view of the data. An inner one joins the outer."""
        if self.db.in_transaction:
            yield
            return
        self.db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        with self.db:
            yield

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Keep others from changing who is enrolled, and from fitting a model.

        A fit can take minutes. Unlike a transaction, this lets the history be written meanwhile.
        Take it before a transaction, never inside one.
        """
        if self._locked:
            yield
            return
        try:
            descriptor = os.open(f"{self.path}.lock", os.O_CREAT | os.O_RDWR, 0o600)
        except OSError as error:
            raise SetupError(f"Cannot write in {self.path.parent}: {error.strerror}.") from None
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            self._locked = True
            yield
        finally:
            self._locked = False
            os.close(descriptor)

    @contextmanager
    def without_checkpoint(self) -> Iterator[None]:
        """Leave a large commit in the journal, for `wipe_deleted` to copy in the background."""
        pages = self.value("PRAGMA wal_autocheckpoint")
        self.db.execute("PRAGMA wal_autocheckpoint = 0")
        try:
            yield
        finally:
            self.db.execute(f"PRAGMA wal_autocheckpoint = {pages}")

    def wipe_deleted(self) -> None:
        """Leave no byte of a deleted row in the file or its journal, or raise SetupError."""
        import subprocess

        from gaitstream.gallery import free_space

        self._empty_journal()  # First too, so that a hopeless attempt costs little.
        if free_space.can_wipe(self.db):
            program = [sys.executable, "-I", "-S", free_space.__file__]
            waits = [str(BUSY_TIMEOUT_S), str(READER_WAIT_S)]
            # In a session of its own, since a service finishes its work after Ctrl-C.
            wiped = subprocess.run(
                [*program, self.path, *waits], capture_output=True, start_new_session=True
            )
            if wiped.returncode == free_space.STILL_READ:
                raise SetupError(f"Another program keeps reading {self.path}.")
            if wiped.returncode:
                cause = os.fsdecode(wiped.stderr).strip() or "it was interrupted"
                raise SetupError(f"Cannot overwrite the deleted rows in {self.path}: {cause}.")
        else:  # The working copy is biometric data too, and may not fit in /tmp.
            folder = str(self.path.parent).replace("'", "''")
            self.db.execute(f"PRAGMA temp_store_directory = '{folder}'")
            self.db.execute("VACUUM")
        self._empty_journal()

    def _empty_journal(self) -> None:
        self.db.execute(f"PRAGMA busy_timeout = {READER_WAIT_S * 1000:.0f}")
        deadline = time.monotonic() + READER_WAIT_S
        try:
            # It waits for readers by itself, but not for another connection's checkpoint.
            while self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
                if time.monotonic() > deadline:
                    raise SetupError(f"Another program keeps reading {self.path}.")
                time.sleep(CHECKPOINT_POLL_S)
        finally:
            self.db.execute(f"PRAGMA busy_timeout = {BUSY_TIMEOUT_S * 1000}")

    def discard_draft(self) -> None:
        for path in self.path.parent.glob(f"{self.draft_path.name}*"):
            path.unlink()

    def _prepare(self) -> None:
        self.db.execute("PRAGMA secure_delete = ON")
        self.db.execute("PRAGMA foreign_keys = ON")
        self.db.execute(f"PRAGMA journal_size_limit = {IDLE_JOURNAL_BYTES}")
        if self._version() < VERSION or self.value("PRAGMA journal_mode") != "wal":
            # Two processes that switch the journal at once would fail, not wait.
            with self.lock():
                self.db.execute("PRAGMA journal_mode = WAL")
                self._upgrade()

    def _version(self) -> int:
        with self.transaction(write=False):
            version = int(self.value("PRAGMA user_version"))
            marked = self.value("PRAGMA application_id") == APPLICATION_ID
            if not marked and self.value("SELECT count(*) FROM sqlite_master"):
                raise SetupError(f"{self.path} is another program's database, not a gallery.")
        refuse_newer(self.path, version)
        return version

    def _upgrade(self) -> None:
        with self.transaction():
            for step in STEPS[self._version() :]:
                for statement in step:
                    self.db.execute(statement)
            self.db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            self.db.execute(f"PRAGMA user_version = {VERSION}")


def refuse_newer(path: Path, version: int) -> None:
    """Raise SetupError for a file that a later release wrote."""
    if version > VERSION:
        raise SetupError(
            f"{path} was written by a newer gaitstream (gallery version {version}; this release "
            f"reads up to {VERSION}). Upgrade gaitstream. The file was not changed."
        )
