"""Replace a file in one step, so that a reader or a crash never meets half of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path, draft: Path | None = None) -> Iterator[Path]:
    """Yield an empty file, for its owner only, that becomes `path` if the block succeeds.

    Name the `draft` where a crash must not leave a file that nothing would find again.
    """
    from tempfile import mkstemp  # Few of the commands that import this module write a file.

    if draft is None:
        descriptor, name = mkstemp(prefix=".gaitstream-", suffix=path.suffix, dir=path.parent)
        draft = Path(name)
    else:
        descriptor = os.open(draft, os.O_CREAT | os.O_TRUNC | os.O_WRONLY, 0o600)
    try:
        yield draft
        os.fsync(descriptor)
        draft.replace(path)
    finally:
        os.close(descriptor)
        draft.unlink(missing_ok=True)
