from datetime import datetime

import pytest

from lightning_topics.tables.dates import parse_dates
from tests.tables.sources import read, written

TIMES = [datetime(2024, 1, 2, 0, 5), datetime(2024, 1, 13, 12, 0), datetime(2024, 2, 1, 21, 30)]


@pytest.mark.parametrize(
    "stamp",
    [
        "%d/%m/%Y, %H:%M - ",
        "%m/%d/%y, %I:%M\u202f%p - ",
        "%d.%m.%y, %H:%M - ",
        "%Y-%m-%d, %I:%M %p - ",
        "%d/%m/%Y à %H:%M - ",
        "%d.%m.%Y klo %H.%M - ",
        "%d-%m-%Y %H:%M - ",
        "[%d/%m/%Y, %H:%M:%S] ",
        "\u200e[%m/%d/%y, %I:%M:%S\u202f%p] ",
        "[%Y/%m/%d %H:%M:%S] ",
        "[%H:%M, %d/%m/%Y] ",
    ],
)
def test_messages_with_author_and_time(tmp_path, stamp):
    first, second, third = (time.strftime(stamp) for time in TIMES)
    content = (
        f"{first}Messages and calls are end-to-end encrypted.\n"
        f"{first}Ann Ash: Note: the bus is late\n\nand full\n"
        f'{second}Ann Ash changed the subject to "Buses: news"\n'
        f"{second}+44 20 7946 0000: <Medien ausgeschlossen>\n"
        f"{third}~\u202fBo: Again <This message was edited>\n"
    )
    table, texts, _ = read(written(tmp_path / "chat.txt", content))
    assert texts == ["Note: the bus is late\n\nand full", "", "Again"]
    assert table["author"].tolist() == ["Ann Ash", "+44 20 7946 0000", "Bo"]
    assert parse_dates(table["time"]).tolist() == TIMES


@pytest.mark.parametrize(
    ("message", "text"),
    [
        ("\u200eimage omitted", ""),
        ("\u200e<attached: 00000012-PHOTO.jpg>", ""),
        ("IMG-20240113-WA0001.jpg (file attached)\nOur bus", "Our bus"),
        ("plan.pdf • \u200e2 pages \u200edocument omitted", ""),
        ("Our bus \u200eimage omitted", "Our bus"),
        ("You deleted this message", ""),
        ("This message was deleted by mistake", "This message was deleted by mistake"),
        ("Try example.com (it is free)", "Try example.com (it is free)"),
    ],
)
def test_a_placeholder_is_no_text(tmp_path, message, text):
    assert read(written(tmp_path / "chat.txt", f"13/01/2024, 09:00 - Bo: {message}\n"))[1] == [text]
