"""A file whose name is not UTF-8, as from an old archive."""

import os
import shutil

import pytest

from tests.support.command import ended, gaitstream


@pytest.mark.parametrize("command", ["run", "identify"])
def test_a_latin_1_name_keeps_its_walk(enrolled, footage, tmp_path, command):
    name = os.fsdecode("Zoë".encode("latin-1"))
    shutil.copytree(footage / "first", tmp_path / name)
    [walk] = ended(gaitstream(command, "--json", name, cwd=tmp_path).stdout)
    assert (walk["input"], walk["candidates"][0]["person"]) == ("Zo\ufffd", "first")
