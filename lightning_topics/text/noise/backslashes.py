"""Telling the backslashes of Windows paths from those of escapes. It is part of version 4 of the rules."""

import re
from collections.abc import Sequence

from lightning_topics.text.noise.debris import mended

_STEP = r"\\{1,2}(?![nrt](?![a-z\d_])|u[\da-f]{4})"  # `\n` before a capital or a space begins no name
_PATH = (
    rf"(?:\b[C-Zc-z]:|(?<![\w\\])\\\\(?!n|u[\da-f]{{4}}|x[\da-f]{{2}})\w[\w.$-]*+|%\w++%|\b[A-Z][A-Z\d_-]++(?=\\[nrt]))"
    rf"(?:{_STEP}[\w.$()-]++(?:(?: [\w.$()-]++){{1,3}}(?={_STEP}\w))?)+"
)
_IN_PATHS = re.compile(_PATH)
_IN_PATHS_OR_WORDS = re.compile(rf"{_PATH}|(?<=\w)(?<!\\[nrt])(?<!\\x..)(?<!\\u....)\\[nrt][a-z]")
_SURE_ESCAPE = re.compile(r"\\n(?![a-z\d_])|[.,!?]\\n")
_KEPT = "\uf8fe"  # a character for private use stands for a backslash that is not to be read


def mended_but_for_paths(text: str, escaped: bool) -> str:
    r"""As `mended`. Between two letters, as in `corp\nancy`, `\n` is a line break only in `escaped` texts."""
    if "\\" not in text:
        return mended(text)
    paths = _IN_PATHS if escaped or _SURE_ESCAPE.search(text) else _IN_PATHS_OR_WORDS
    return mended(paths.sub(lambda path: path[0].replace("\\", _KEPT), text)).replace(_KEPT, "\\")


def are_escaped(texts: Sequence[str]) -> bool:
    r"""Whether the export wrote its line breaks as `\n`: a good part of those can be nothing else."""
    unsure = [text for text in texts if "\\n" in text]
    return 4 * sum(bool(_SURE_ESCAPE.search(text)) for text in unsure) > len(unsure)
