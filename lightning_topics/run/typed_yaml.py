"""YAML that people type by hand, read so that none of their words is lost."""

import json
import re
from collections import Counter
from pathlib import Path
from typing import Any

import yaml

from lightning_topics.errors import InputError
from lightning_topics.tables.columns import listing

# A line such as `3: Attacks and #Crooked`, whose text is not in quotes, brackets or a block.
_PLAIN_LINE = re.compile(r"(?m)^( *(?:-|[^\s#'\"\[{-][^:\n]*:)[ \t]+)([^\s'\"\[{|>][^\n]*)$")
# A # with a space after it begins a comment. Any other is part of a hashtag.
_COMMENT = re.compile(r"(?:^|\s)#+(?:\s.*)?$")
# A line with deeper ones under it has its value there.
_NEXT_INDENT = re.compile(r"(?:\n *(?:#.*)?)*\n( *)[^\s#]")
# `Health:` with bare lines indented under it, which YAML would run together as one.
_BARE_LINES = re.compile(
    r"(?m)^([^\s#-][^:\n]*:)[ \t]*(?:>-?|([^\s'\"\[{|>][^\n]*))?\n(?: *(?:# .*)?\n)*"
    r"(?=( +)(?!- |[\[{'\"]|# |[^\n]*:(?:\s|$))\S)"
)
_NAME_AND_COLON = re.compile(r"(?m)^([^\s#'\"\[{-][^:：\n]*)(?:：|:(?=\S)(?![^\n]*:(?:\s|$)))")


def read_yaml(path: Path, keep_lines: bool = False) -> Any:
    """The file's content with every value as text, so that No and 2020 stay names.

    With `keep_lines`, a value that is typed on several lines keeps their breaks, and a name's colon may lack
    its space, or be the Chinese one.
    """
    try:
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data)).replace("\r\n", "\n")  # UTF-8, or Notepad's UTF-16
        if keep_lines:
            text = _BARE_LINES.sub(
                r"\1 |\n\3\2\n", _NAME_AND_COLON.sub(r"\1: ", text.expandtabs(4).replace("\xa0", " "))
            )
        return yaml.load(_PLAIN_LINE.sub(_protected, text), _TextLoader)
    except UnicodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise InputError(
            f"{path} cannot be read{f' at line {mark.line + 1}' if mark else ''}. Indent with spaces, the "
            "same number on each line of a list, and put quotes around text that holds a colon, # or *."
        ) from None
    except ValueError as error:
        raise InputError(f"In {path}, {error}") from None


def quoted(text: str) -> str:
    return yaml.safe_dump(text, default_style='"', allow_unicode=True, width=10**9).strip()


def _protected(line: re.Match[str]) -> str:
    """YAML would drop a hashtag as a comment, and a first word with ! or & as a tag or an anchor."""
    text = _COMMENT.sub("", line[2]).strip()
    lossy = re.search(r"^[!&*@%`]|(?<!\S)#", text)
    following = _NEXT_INDENT.match(line.string, line.end())
    heading = following and len(following[1]) > len(line[1]) - len(line[1].lstrip())
    return line[1] + json.dumps(text, ensure_ascii=False) if lossy and not heading else line[0]


class _TextLoader(yaml.BaseLoader):
    """Lets no repeated key replace an earlier one."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = Counter(str(key.value) for key, _ in node.value)
        if repeated := [key for key, times in keys.items() if times > 1]:
            raise InputError(f"{listing(repeated)} is given twice. Keep one.")
        return super().construct_mapping(node, deep)
