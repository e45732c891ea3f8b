"""Run this file to write the table of settings again."""

import json
from pathlib import Path
from typing import get_args, get_origin

from gaitstream.settings.root import Settings

PAGE = Path(__file__).parents[2] / "docs/configuration.md"
HEADING = "## Settings\n\n"


def table():
    rows = ["| Setting | Default | Meaning |", "| --- | --- | --- |"]
    for name, section in Settings.model_fields.items():
        kind = section.annotation
        named = get_origin(kind) is dict
        model = get_args(kind)[named] if get_args(kind) else kind
        fields = sorted(model.model_fields.items(), key=lambda pair: not pair[1].is_required())
        for key, field in fields:
            assert field.description, f"{name}.{key} needs a description"
            if field.is_required():
                default = "required"
            elif field.default in (None, ()):
                default = ""
            else:
                default = "`" + json.dumps(field.default).strip('"') + "`"
            rows.append(f"| `{name}{'.<name>' * named}.{key}` | {default} | {field.description} |")
    return "\n".join(rows) + "\n"


def test_the_page_lists_every_setting_as_the_code_has_it():
    assert PAGE.read_text().partition(HEADING)[2] == table()


if __name__ == "__main__":
    PAGE.write_text(PAGE.read_text().partition(HEADING)[0] + HEADING + table())
