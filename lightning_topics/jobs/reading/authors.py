"""Which column says who wrote each row, where the user names none.

That a column nests in the group proves nothing: dates, places and subjects can do so too. So its name or its
values must say that it holds people.
"""

import re
from collections.abc import Collection

import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.tables.categories import tidy_cells

_PEOPLE = (
    "author writer speaker president candidate senator politician legislator mp respondent participant "
    "interviewee informant panelist panellist person user username userid screen screenname handle nickname "
    "account poster commenter reviewer sender from creator byline customer client member patient student "
    "employee household email mail autor autorin verfasser sprecher nutzer benutzer auteur utilisateur "
    "locuteur autore utente usuario usuário hablante gebruiker автор 作者 著者 用户"
)
# Words that may follow the person in a column's name, as in author_id or "Customer e-mail address".
_IDENTIFIERS = "id ids str name names no nr number code key login full display address e uid uuid hash"
_OTHER_PEOPLE = re.compile(r"reply|retweet|quote|mention|target|parent|recipient|\bto\b")
_ADDRESS = r"@\w+|[^@\s]+@[^@\s]+\.\w+"
_NOBODY = ("anonymous", "anon", "unknown", "[deleted]", "guest", "na", "n/a", "none", "null")
_FEWEST_AUTHORS = 5
_LEAST_REPEATED = 0.02


def author_column(table: pd.DataFrame, groups: pd.Series | None, taken: Collection[str | None]) -> str | None:
    """The likeliest column of authors of whom some wrote several rows, among those that are not `taken`."""
    ranked = sorted((rank, place) for place, name in enumerate(table) if (rank := _rank(table[name])) >= 0)
    for name in (table.columns[place] for _, place in ranked):
        try:
            authors = named_authors(tidy_cells(table[name])).dropna()
        except InputError:  # lists, as of a paper's authors
            continue
        if name in taken or authors.duplicated().sum() < max(_LEAST_REPEATED * len(table), 1):
            continue
        count, enough = authors.nunique(), _FEWEST_AUTHORS
        if groups is not None and groups[authors.index].groupby(authors).nunique().max() == 1:
            enough = groups[authors.index].nunique() + 1  # with no more, it is the group by another name
        if count >= enough:
            return name
    return None


def named_authors(labels: pd.Series) -> pd.Series:
    """Blank where the label stands for many people."""
    return labels.mask(labels.isin([one for one in labels.dropna().unique() if one.casefold() in _NOBODY]))


def _rank(column: pd.Series) -> int:
    """Lower for a likelier column, and −1 for one that holds no people."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", str(column.name)).casefold()
    if _OTHER_PEOPLE.search(name) or column.dtype.kind in "bmM":
        return -1
    people, words = _PEOPLE.split(), [word for word in name.split() if word not in _IDENTIFIERS.split()]
    if words and (word := re.sub("(?<=....)(s|id|name)$", "", words[-1])) in people:
        return people.index(word)
    cells = column.head(1_000).dropna().astype(str).str.strip()
    return len(people) if len(cells) and cells[cells != ""].str.fullmatch(_ADDRESS).mean() > 0.9 else -1
