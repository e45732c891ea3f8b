"""Read the YAML config file."""

import re
from hashlib import sha256
from pathlib import Path
from typing import Any, ClassVar

import yaml

from gaitstream.errors import SetupError

MAX_CONFIG_BYTES = 2_000_000
"""Room for several thousand cameras."""
NAMED_SECTIONS = {"cameras": "source", "webhooks": "url"}
"""Sections whose keys the user names, and what each entry needs first."""
SECRET_KEYS = ("password", "sentinel_password", "secret", "token")
_COMMENT_AS_VALUE = re.compile(r" *: +#\S")


class _Mistake(yaml.MarkedYAMLError):
    """Its text is fit to show as it is."""


class _TextLoader(yaml.SafeLoader):
    """Leaves scalars as text for the settings to convert, so `0123` and `no` stay as typed."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, value in node.value:
            if (name := str(key.value)) in seen:
                problem = f"{name} is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            if value.value == "" and value.end_mark.index > value.start_mark.index + 2:
                # Such as `password: &secret`, which YAML takes for an anchor on nothing.
                raise yaml.MarkedYAMLError(problem="empty anchor", problem_mark=key.start_mark)
            _refuse_what_would_vanish(key, value)
            seen.add(name)
        # A key with nothing after it, such as a section that is all comments, sets nothing.
        pairs = super().construct_mapping(node, deep).items()
        return {key: value for key, value in pairs if value is not None}


def _refuse_what_would_vanish(key: yaml.Node, value: yaml.Node) -> None:
    """A key with no value sets nothing, which is not what these can mean."""
    name = str(key.value)
    if name in NAMED_SECTIONS and isinstance(value, yaml.MappingNode):
        for entry, content in value.value:
            if _is_null(content):
                problem = f"{name}.{entry.value} is empty. Give it a `{NAMED_SECTIONS[name]}`"
                raise _Mistake(problem=f"{problem}, or remove it", problem_mark=entry.start_mark)
    if name in SECRET_KEYS and _is_null(value):
        mark = key.end_mark
        if value.value or _COMMENT_AS_VALUE.match(mark.buffer or "", mark.pointer or 0):
            problem = f"YAML reads this {name} as none. Put it in 'single quotes', or remove it"
            raise _Mistake(problem=problem, problem_mark=key.start_mark)


def _is_null(node: yaml.Node) -> bool:
    return node.tag.endswith(":null")


def parse_config(text: str | bytes) -> Any:
    """Raises PyYAML's errors, which may quote a password."""
    return yaml.load(text, _TextLoader) or {}


def read_config(path: Path) -> tuple[dict[str, Any], str]:
    """Return the file's keys and values, and a digest of all but its comments and layout.

    An error gives the line's number, never its text.
    """
    try:
        with path.open("rb") as file:
            content = file.read(MAX_CONFIG_BYTES + 1)
        if len(content) > MAX_CONFIG_BYTES:
            raise SetupError(f"{path} is over {MAX_CONFIG_BYTES:,} bytes: is it the config file?")
        tree = parse_config(content)
    except OSError as error:
        raise SetupError(f"Cannot read the config file {path}: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        plain = isinstance(error, _Mistake)
        cause = error.problem if plain else _cause(str(error.problem), content)
        raise SetupError(f"{path}{line}: {cause}.") from None
    except yaml.YAMLError:
        raise SetupError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except RecursionError:
        raise SetupError(f"{path} is nested far too deeply: is it the config file?") from None
    except (ValueError, LookupError, AttributeError):  # PyYAML's own, for such as `!!int x`.
        raise SetupError(f"{path}: a value does not fit its `!!` tag. Remove the tag.") from None
    if not isinstance(tree, dict):
        raise SetupError(f"{path} should hold `key: value` lines, with a space after the colon.")
    return tree, sha256(repr(list(yaml.parse(content))).encode()).hexdigest()


def _cause(problem: str, content: bytes) -> str:
    """Reword those of PyYAML's complaints that are obscure, or that may quote a password."""
    if "\N{NO-BREAK SPACE}".encode() in content:
        return "the file has no-break spaces, as from a web page. Type plain spaces instead"
    if "'`'" in problem:
        return "found a backtick. Remove the ``` lines, or put the value in 'single quotes'"
    if "<block end>" in problem:
        return "check the indentation here, and that each key has a colon and a space"
    if "'\\t'" in problem:
        return "found a tab. Indent with spaces"
    if re.search("(alias|tag|anchor|token|character)\\b(?!.* twice)", problem):
        return "a value has a character that YAML reserves. Put it in 'single quotes'"
    return problem
