"""Write a report's two files."""

import json
import os
from dataclasses import asdict
from pathlib import Path

from gaitstream.errors import SetupError
from gaitstream.evaluation.page import render_page
from gaitstream.evaluation.report import Report


def as_json_text(report: Report) -> str:
    return json.dumps(asdict(report), allow_nan=False)


def check_writable(folder: Path) -> None:
    """Refuse a bad folder before the long work, not after it."""
    existing = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise SetupError(f"{existing} is not a folder that you can write to. Use --out FOLDER.")


def save(report: Report, folder: Path) -> list[Path]:
    """Write the page and the JSON, replacing those of an earlier run, and return their paths."""
    texts = {
        folder / "report.html": render_page(report),
        folder / "report.json": as_json_text(report),
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, text in texts.items():
            path.write_text(text, "utf-8")
    except OSError as error:
        raise SetupError(f"Cannot write the report to {folder}: {error.strerror}.") from None
    return list(texts)
