"""Merge the config file, the environment and flags, and put any mistake in one line."""

import os
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import ValidationError

from gaitstream.errors import SetupError
from gaitstream.settings.root import Origin, Settings
from gaitstream.settings.section import Section

COMMAND_LINE = "command line"
ENV_PREFIX = "GAITSTREAM_"
OTHER_VARIABLES = ("HOME", "CONFIG", "DATA")
TYPO_SIMILARITY = 0.88
"""A variable this like a real one is a typo. Others may be passwords, or set by Kubernetes."""

Key = tuple[str, ...]


def load_settings(config: Path | None = None, flags: Mapping[str, Any] | None = None) -> Settings:
    """Return the settings. `flags` has dotted keys, and a value of None is left out.

    >>> load_settings(flags={"api.port": 9000, "redis.url": None}).api.port
    9000
    """
    tree: dict[str, Any] = {}
    origins: dict[Key, str] = {}
    digest = None
    if config is not None:
        from gaitstream.settings.file import read_config  # Spares the others PyYAML's import.

        tree, digest = read_config(config)
    given = [(tuple(key.split(".")), value, COMMAND_LINE) for key, value in (flags or {}).items()]
    for key, value, origin in (*_from_environment(), *given):
        if value is not None:
            _put(tree, key, value)
            origins[key] = origin
    try:
        settings = Settings.model_validate(tree)
    except ValidationError as error:
        # A misspelt key also makes the right one missing; the misspelling is the better news.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        key = tuple(map(str, fault["loc"]))
        where = origins.get(key, config)
        problem = _explain(key, fault["type"], fault["msg"])
        raise SetupError(f"{where}: {problem}" if where else problem) from None
    kinds: dict[str, Origin] = {
        ".".join(key): "flag" if origin == COMMAND_LINE else "variable"
        for key, origin in origins.items()
    }
    return settings.read_from(config and config.absolute(), kinds).with_config_digest(digest)


def variables() -> dict[str, Key]:
    """Map each environment variable, less its prefix, to the setting that it sets."""
    return {
        f"{name}_{key}".upper(): (name, key)
        for name, field in Settings.model_fields.items()
        if get_origin(field.annotation) is not dict
        for key in _keys_under([name])
    }


def _from_environment() -> Iterator[tuple[Key, str, str]]:
    known = variables()
    for variable, value in os.environ.items():
        name = variable.removeprefix(ENV_PREFIX)
        if name == variable or name in OTHER_VARIABLES or not value:
            continue
        if name in known:
            yield known[name], value, variable
        elif near := get_close_matches(name, [*known, *OTHER_VARIABLES], 1, TYPO_SIMILARITY):
            raise SetupError(f"Unknown variable {variable}. Did you mean {ENV_PREFIX}{near[0]}?")


def _put(tree: dict[str, Any], key: Key, value: Any) -> None:
    for part in key[:-1]:
        tree = tree.setdefault(part, {})
        if not isinstance(tree, dict):
            return  # Validation reports the section's wrong type.
    tree[key[-1]] = value


def _keys_under(path: Sequence[str]) -> list[str]:
    """Return the valid keys of the section at `path`."""
    section: type[Section] = Settings
    parts = iter(path)
    for part in parts:
        kind = section.model_fields[part].annotation
        if get_origin(kind) in (dict, list, tuple):
            next(parts, None)  # The user's own name for a camera or webhook, or an index.
        section = next(
            option
            for option in (*get_args(kind), kind)
            if isinstance(option, type) and issubclass(option, Section)
        )
    return list(section.model_fields)


def _explain(key: Key, kind: str, message: str) -> str:
    name = ".".join(key)
    if kind == "extra_forbidden":
        beside = [".".join((*key[:-1], valid)) for valid in _keys_under(key[:-1])]
        misplaced = [".".join(valid) for valid in variables().values() if valid[-1] == key[-1]]
        leaves = {valid.rpartition(".")[2]: valid for valid in beside}
        nearest = leaves[get_close_matches(key[-1].lower(), leaves, 1, 0)[0]]
        if misplaced and not get_close_matches(key[-1].lower(), leaves, 1, 0.75):
            nearest = misplaced[0]
        return f"unknown setting {name}. Did you mean {nearest}?"
    if kind == "missing":
        return f"the setting {name} is missing."
    if kind in ("model_type", "dict_type"):
        return f"{name} should hold indented `key: value` lines."
    text = f"{message.removeprefix('Value error, ').rstrip('.')}."
    return f"{name}: {text}" if name else text
