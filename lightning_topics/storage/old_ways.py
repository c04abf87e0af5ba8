"""What an older run goes on doing in its own way, since no migration can do that once and for all."""

from typing import NamedTuple


class Ways(NamedTuple):
    """The defaults are today's."""

    distinct_names: bool = True  # earlier, two topics could be saved with one name
    families_by_members: bool = True  # earlier, a family's name was stored, or else made from its words
    marks_languages: bool = False  # earlier, another language's function words could lead a topic
    records_own_model: bool = True  # whether `Topics.own_model` tells that the user gave the model
    codes_by_wording: bool = True  # earlier, the coder read only the run's vocabulary


_BEFORE_FORMAT_4 = Ways(
    distinct_names=False,
    families_by_members=False,
    marks_languages=True,
    records_own_model=False,
    codes_by_wording=False,
)


def ways_of(version: int) -> Ways:
    """By `Origin.first_format`, or for the coder by `Codes.method`."""
    return Ways() if version >= 4 else _BEFORE_FORMAT_4
