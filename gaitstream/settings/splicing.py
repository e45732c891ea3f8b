"""Change one key in YAML text, and leave every other character where it is.

Libraries that load and dump YAML with its comments move those near an added key, lose those after
a removed one, and indent afresh. So this edits the text, at the positions that the parser reports.
"""

import json
import re
from collections.abc import Sequence
from math import inf
from textwrap import indent
from typing import Any

import yaml

STEP = "  "


def with_value(tree: Any, key: Sequence[str], value: Any) -> Any:
    """Return `tree` with `value` at `key`. None removes it, and any mapping that this empties.

    >>> with_value({"a": {"b": 1}, "c": 2}, ["a", "b"], None)
    {'c': 2}
    """
    if not key:
        return value
    old = tree if isinstance(tree, dict) else {}
    new = old | {key[0]: with_value(old.get(key[0]), key[1:], value)}
    return {name: each for name, each in new.items() if each is not None} or None


def spliced(text: str, tree: dict[str, Any], key: Sequence[str], value: Any) -> str:
    """Return `text`, which parses to `tree`, with `value` at `key`. Lines end in a line feed.

    >>> print(spliced("api:\\n  port: 1  # Ours.\\n", {"api": {"port": 1}}, ["api", "port"], 2))
    api:
      port: 2  # Ours.
    <BLANKLINE>
    """
    text += "" if not text or text.endswith("\n") else "\n"
    root = yaml.compose(text, yaml.SafeLoader)
    if isinstance(root, yaml.MappingNode) and root.flow_style:
        whole = json.dumps(with_value(tree, key, value) or {}, indent=2, ensure_ascii=False)
        return text[: root.start_mark.index] + whole + text[root.end_mark.index :]
    if isinstance(root, yaml.MappingNode) and any(name.value == key[0] for name, _ in root.value):
        return _within(text, root, tree, key, value)
    return text + _block(with_value(None, key, value), 0)


def _within(text: str, node: yaml.MappingNode, tree: Any, key: Sequence[str], value: Any) -> str:
    column = node.value[0][0].start_mark.column
    name, child = next((pair for pair in node.value if pair[0].value == key[0]), (None, None))
    if name is None or child is None:
        at = _next_line(text, _end(node))
        return text[:at] + _block(with_value(None, key, value), column) + text[at:]
    if key[1:] and isinstance(child, yaml.MappingNode) and not child.flow_style:
        return _within(text, child, tree.get(key[0], {}), key[1:], value)
    end = max(_end(child), name.end_mark.index)
    after = _next_line(text, end)
    new = with_value(tree.get(key[0]), key[1:], value)
    if new is None:
        return text[: name.start_mark.index - column] + text[after:]
    inline, below = (
        ("", _block(new, column + len(STEP))) if isinstance(new, dict) else (_flow(new), "")
    )
    return f"{text[: name.end_mark.index]}:{inline}{text[end:after]}{below}{text[after:]}"


def _end(node: yaml.Node) -> int:
    """Return where a node's own text ends. The parser's mark takes in the comments after it."""
    if isinstance(node, yaml.ScalarNode):
        return int(node.end_mark.index) - (node.style in ("|", ">"))
    if isinstance(node, yaml.CollectionNode) and node.flow_style:
        return int(node.end_mark.index)
    last = node.value[-1]
    return max(map(_end, last)) if isinstance(last, tuple) else _end(last)


def _next_line(text: str, index: int) -> int:
    return text.index("\n", index) + 1


def _block(mapping: dict[str, Any] | None, column: int) -> str:
    lines = (
        f"{_flow(name)[1:]}:"
        + (f"\n{_block(value, len(STEP))}" if isinstance(value, dict) else f"{_flow(value)}\n")
        for name, value in (mapping or {}).items()
    )
    return indent("".join(lines), " " * column)


def _flow(value: Any) -> str:
    """Return a space and the value on one line, quoted only where YAML needs it."""
    if isinstance(value, str) and re.fullmatch(r"[0-9.]+|true|false", value):
        line = value  # The settings take every scalar as text, so these need no quotes.
    elif isinstance(value, str):
        style = None if value.isprintable() else '"'
        line = yaml.safe_dump(value, default_style=style, allow_unicode=True, width=inf)
    else:
        line = yaml.safe_dump(value, default_flow_style=True, allow_unicode=True, width=inf)
    return " " + line.removesuffix("\n...\n").removesuffix("\n")
