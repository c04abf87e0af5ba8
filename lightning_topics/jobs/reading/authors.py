"""Which column says who wrote each row, where the user names none; and which of its labels are no one.

That a column nests in the group proves little: dates, places and subjects can do so too. So its name must say
that it holds people, or its values must both look and behave like people.
"""

import re
from collections.abc import Collection, Sequence

import pandas as pd

from lightning_topics.errors import InputError
from lightning_topics.tables.categories import tidy_cells
from lightning_topics.tables.ids import is_id_name, name_words

_PEOPLE = (
    "author writer speaker president candidate senator politician legislator mp respondent participant "
    "interviewee informant panelist panellist person user username userid screen screenname handle nickname "
    "account poster commenter reviewer reporter requester sender from creator byline customer client member "
    "patient student employee household email mail autor autorin verfasser sprecher nutzer benutzer kunde "
    "teilnehmer auteur utilisateur locuteur autore utente usuario usuário cliente hablante gebruiker автор "
    "пользователь 作者 著者 用户 ユーザー"
)
# Words that may follow the person in a column's name, as in author_id or "Customer e-mail address".
_IDENTIFIERS = "id ids str name names no nr number code key login full display address e uid uuid hash"
# What studies call the id of a person, where it repeats.
_OF_STUDIES = re.compile(
    r"(?:record|subject|subj|case|study|resp|worker|panel) ?id|(?:prolific )?pid|usubjid"
)
_OTHER_PEOPLE = re.compile(r"reply|retweet|quote|mention|target|parent|recipient|assignee|\bto\b")
_THINGS = re.compile(
    r"product|item|sku|asin|store|shop|branch|hotel|listing|topic|categor|code|label|tag|city|town|place|zip"
    r"|version|model|question|batch|wave|file|document|thread"
)
_ADDRESS = r"@\w+|[^@\s]+@[^@\s]+\.\w+"
# P017, a pseudonym such as 5f3a9c, or a first and a last name. Not 2024-01-05, 2024Q1 or v1.2.
_PERSON = re.compile(r"(?=.*\d)(?=.*[^\W\d])(?!\d{4}-?[QqWwMmHh]\d\d?$)[\w-]+|(?:[^\W\da-z][\w.'’-]+ ?){2,3}")
_NOBODY = re.compile(
    r"\W*(?:an[oóô]n(?:[iy]m\w*)?(?: \w+)?|unknown(?: \w+)?|unbekannt|deleted(?:[ _]\w+)?"
    r"|removed|guest(?: user)?|gast|user|customer|n/?a|none|null|nan|0|-1|匿名\w*|익명|аноним\w*)\W*|\W+"
)
# As in "A Google user", "Amazon Kunde" and "Un usuario de Google".
_STORE = re.compile(r"google|amazon|kindle|facebook|instagram|linkedin|tripadvisor|apple|etsy|verified")
_FEWEST_AUTHORS = 5
_LEAST_REPEATED = 0.02
_FEWEST_UNNAMED = 10  # values, for their behaviour to show that they are people
_CROWD, _CROWD_LEAD = 20, 10  # a shared label's rows; and how many times those of the next label they are


def author_column(table: pd.DataFrame, groups: pd.Series | None, taken: Collection[str | None]) -> str | None:
    """The likeliest column of authors of whom some wrote several rows, among those that are not `taken`."""
    ranked = sorted((rank, place) for place, name in enumerate(table) if (rank := _rank(table[name])) >= 0)
    for name in (table.columns[place] for _, place in ranked):
        if name in taken or (authors := _authors(table[name], groups)) is None:
            continue
        count, enough = authors.nunique(), _FEWEST_AUTHORS
        if groups is not None and _is_fixed_within(authors, groups):
            enough = groups[authors.index].nunique() + 1  # with no more, it is the group by another name
        if count >= enough:
            return name
    # A column that is named for people has settled it, even if each of them wrote once.
    settled = any(table.iloc[:, place].astype(str).nunique() >= _FEWEST_UNNAMED for _, place in ranked)
    return None if settled else _by_behaviour(table, groups, taken)


def holds_people(column: pd.Series) -> bool:
    return _rank(column) >= 0


def shared_labels(labels: pd.Series, groups: pd.Series | None = None) -> list[str]:
    """Those that stand for many people: by their words, or since one is a crowd among people who wrote once.

    A label that keeps to one group is taken for someone who writes a lot.
    """
    sizes = labels.value_counts()
    shared = [label for label in sizes.index if _is_nobody(label)]
    sizes = sizes.drop(shared)
    if len(sizes) > _CROWD and sizes.iloc[0] >= max(_CROWD, _CROWD_LEAD * sizes.iloc[1]):
        spread = groups is None or groups[labels == sizes.index[0]].nunique() > 1
        if spread and 2 * (sizes == 1).sum() > sizes.iloc[1:].sum():
            shared.append(sizes.index[0])
    return shared


def with_own_facts(table: pd.DataFrame, people: str | None, names: Sequence[str]) -> pd.DataFrame:
    """Where each person's value of a column stands on one row only, as in REDCap, all her rows get it."""
    if people is None or people not in table:
        return table
    filled = {}
    for name in {*names} & {*table} - {people}:
        known = tidy_cells(table[name]).notna().to_numpy()
        if known.all():
            continue
        authors = tidy_cells(table[people])
        given, sizes = authors[known].dropna(), authors.value_counts()
        # A question that few answered also has one value a person, but not always on her first row.
        leading = known[(~authors.duplicated() & authors.isin(given)).to_numpy()].all()
        if given.is_unique and leading and 2 * sizes[given].gt(1).sum() > len(sizes):
            values = table[name][known & authors.notna().to_numpy()].set_axis(given)
            filled[name] = table[name].where(known, values.reindex(authors).to_numpy())
    return table.assign(**filled)


def _is_nobody(label: str) -> bool:
    label = label.casefold()
    return bool(
        _NOBODY.fullmatch(label)
        or (_STORE.search(label) and set(name_words(label)) & {*_PEOPLE.split(), "buyer", "purchaser"})
    )


def _authors(column: pd.Series, groups: pd.Series | None) -> pd.Series | None:
    """The rows that name one, if enough of them repeat."""
    try:
        labels = tidy_cells(column)
    except InputError:  # lists, as of a paper's authors
        return None
    authors = labels[~labels.isin(shared_labels(labels, groups))].dropna()
    return authors if authors.duplicated().sum() >= max(_LEAST_REPEATED * len(column), 1) else None


def _by_behaviour(table: pd.DataFrame, groups: pd.Series | None, taken: Collection[str | None]) -> str | None:
    """People are many, and each keeps her group or some other trait over her rows."""
    for name in table:
        words = " ".join(name_words(name))
        if name in taken or _THINGS.search(words) or _OTHER_PEOPLE.search(words):
            continue
        if not (is_id_name(name) or _mostly(table[name], _PERSON)):
            continue
        authors = _authors(table[name], groups)
        if (
            authors is None
            or authors.nunique() < _FEWEST_UNNAMED
            or authors.duplicated(keep=False).mean() < 0.5
        ):
            continue
        traits = [table[other] for other in table if other != name] if groups is None else [groups]
        if any(_is_trait(authors, trait) for trait in traits):
            return name
    return None


def _is_trait(authors: pd.Series, column: pd.Series) -> bool:
    """Whether people differ in it, with several to a value, and yet none of them changes."""
    try:
        values = tidy_cells(column)[authors.index]
    except InputError:
        return False
    usual = values.value_counts(normalize=True).max()
    return usual < 0.9 and 2 * values.nunique() <= authors.nunique() and _is_fixed_within(authors, values)


def _is_fixed_within(authors: pd.Series, values: pd.Series) -> bool:
    return bool(values[authors.index].groupby(authors).nunique().max() == 1)


def _rank(column: pd.Series) -> int:
    """Lower for a likelier column, and −1 for one that neither its name nor addresses show to hold people."""
    name = " ".join(name_words(column.name))
    if _OTHER_PEOPLE.search(name) or column.dtype.kind in "bmM":
        return -1
    people, words = _PEOPLE.split(), [word for word in name.split() if word not in _IDENTIFIERS.split()]
    if words and (word := re.sub("(?<=....)(s|id|name)$", "", words[-1])) in people:
        return people.index(word)
    return len(people) if _OF_STUDIES.fullmatch(name) or _mostly(column, re.compile(_ADDRESS)) else -1


def _mostly(column: pd.Series, form: re.Pattern[str]) -> bool:
    cells = [cell for value in column.head(1_000).dropna() if (cell := str(value).strip())]
    return sum(len(cell) < 100 and bool(form.fullmatch(cell)) for cell in cells) > 0.9 * len(cells)
