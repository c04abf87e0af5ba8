"""The version of the tokenizer's rules. A stored model keeps its own, so it reads texts as it always did.

1. Letters and digits, with long stop lists: `words/first_rules.py`.
2. Terms such as C++, ICU's words, and lists of function words: `words/terms.py`.
3. Debris is mended and boilerplate is cut: `noise/cleaning.py`.
4. More noise is left out, each text has its own language, and a topic's words do not repeat each other.
"""

RULES = 4
AUTO = "auto"  # the `language` of texts that are to show it themselves
