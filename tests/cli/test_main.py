"""The command's start."""

import subprocess
import sys

import click

from gaitstream.cli.main import COMMANDS, main


def test_help_lists_each_commands_own_summary():
    for name, (_, summary) in COMMANDS.items():
        assert main.get_command(click.Context(main), name).get_short_help_str(200) == summary


def test_listing_people_imports_no_large_library():
    command = [sys.executable, "-X", "importtime", "-m", "gaitstream", "people", "list"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "sqlite3" in imported
    assert not imported & {"numpy", "pydantic", "redis", "rich.console"}
