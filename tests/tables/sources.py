"""Small files for the readers' tests."""

from lightning_topics.tables.readers import read_texts

SENTENCES = [
    f"The {thing} was {state} again this week"
    for thing in ("bus", "café", "clinic", "library")
    for state in ("late", "full", "closed")
]


def written(path, content, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
    return path


def read(source, text_column=None, **options):
    """The table, the texts of its text column, and all notices as one string."""
    notices = []
    names, table = read_texts(source, text_column, notify=notices.append, **options)
    return table, table[names[0]].tolist(), " ".join(notices)
