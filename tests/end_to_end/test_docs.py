"""The manual's links and commands."""

import re
import shlex
from pathlib import Path

import click
import pytest

from gaitstream.cli.main import main
from gaitstream.events import parse_event

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_commands_use_real_names_and_options(page):
    text = page.read_text().replace("\\\n", " ")
    blocks = "".join(re.findall(r"```(?:sh|console)\n(.*?)```", text, re.DOTALL))
    for line in re.findall(r"^(?:\$ )?gaitstream ([^|>&\n]+)", blocks, re.MULTILINE):
        words, command = shlex.split(line, comments=True), main
        while isinstance(command, click.Group) and not words[0].startswith("-"):
            command = command.get_command(click.Context(command), words.pop(0))
            assert command is not None, line
        options = {"--help", *(name for option in command.params for name in option.opts)}
        assert {word for word in words if re.match(r"--\w", word)} <= options, line


def test_the_readme_lists_every_page():
    assert [p.name for p in PAGES[1:] if f"docs/{p.name}" not in PAGES[0].read_text()] == []


def test_the_sample_event_is_valid():
    sample = re.search(r"```json\n(.*?)```", (ROOT / "docs/events.md").read_text(), re.DOTALL)
    assert parse_event(sample[1]).data.person == "walker-a"
