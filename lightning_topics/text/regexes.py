"""Patterns that several steps share. Stored models depend on them, so a change needs new rules."""

import regex

# Scripts that put no space between words.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
UNSPACED_RUN = regex.compile(rf"((?:(?=[\p{{L}}\p{{M}}])[{UNSPACED}ー])+)")

# Scraped links have a space after the scheme, and more within. A later piece holds a link's punctuation.
SPLIT_LINK = regex.compile(
    r"https?://(?:www\.)? [!-~]+(?: (?![#@])(?=[!-~]{0,80}[-/\d_=])[!-~]+| [a-z]{1,12}(?=  | ?$))*"
)

# Each of these runs only on texts that hold one of its cues, since a search costs more than `in`.
# Repeats are bounded, so that time stays linear on a long text without spaces.
Noise = tuple[tuple[str, ...], regex.Pattern]
TAG: Noise = ("<",), regex.compile(r"</?[a-z][a-z0-9]*(?:\s+[\w-]+=[^<>]{0,300})?\s*/?>")
ADDRESS: Noise = ("@",), regex.compile(r"(?:\b[a-z0-9][a-z0-9.+_-]{0,63})?@[a-z0-9_]+(?:[.-][a-z0-9]+)*")
DOMAIN_ENDINGS = (".com", ".org", ".net", ".edu", ".gov", ".ly")
