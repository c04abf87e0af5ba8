from datetime import datetime

import pytest

from lightning_topics.tables.dates import parse_dates
from tests.tables.sources import SENTENCES, read, written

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
        ("I sent report.pdf (see page 2)", "I sent report.pdf (see page 2)"),
        ("My report.pdf (file attached)", ""),
        ("PTT-20240113-WA0001.opus (liitetiedosto)", ""),
        ("Our bus \u200e<Сообщение изменено>", "Our bus"),
        ("Our bus <تم تعديل هذه الرسالة>", "Our bus"),
        ("Our bus \u200e<attached: 00000012-PHOTO.jpg>", "Our bus"),
        ("Type <your name>", "Type <your name>"),
        ("You deleted this message", ""),
        ("This message was deleted by mistake", "This message was deleted by mistake"),
        ("Try example.com (it is free)", "Try example.com (it is free)"),
    ],
)
def test_a_placeholder_is_no_text(tmp_path, message, text):
    assert read(written(tmp_path / "chat.txt", f"13/01/2024, 09:00 - Bo: {message}\n"))[1] == [text]


def test_arabic_digits_and_direction_marks(tmp_path):
    stamps = "٢\u200f/١\u200f/٢٠٢٤، ١٢:٠٥ ص", "١٣\u200f/١\u200f/٢٠٢٤، ١٢:٠٠ م", "١\u200f/٢\u200f/٢٠٢٤، ٩:٣٠ م"
    table, texts, _ = read(written(tmp_path / "a.txt", "".join(f"\u200f{s} - علي: مرحبا\n" for s in stamps)))
    assert (texts, parse_dates(table["time"]).tolist()) == (["مرحبا"] * 3, TIMES)


@pytest.mark.parametrize(
    "pasted",
    [
        "20/03/2024, 14:00 - dentist",
        "02/01/2024, 14:00 - Agenda: buses",
        "13/01/2024, 10:00 - kick-off\nbring your notes",
        "13/01/2024 at 10:00 - kick-off",
        "[10:00, 13/01/2024] Cy: the bus is late",
    ],
)
def test_a_pasted_time_stays_in_its_message(tmp_path, pasted):
    said = ["Hello", f"See this\n{pasted}", "Thanks", "Bye"]
    times = ["12/01/2024, 08:00", "13/01/2024, 09:00", "14/01/2024, 09:00", "02/02/2024, 09:00"]
    authors = ["Bo", 'Ann "Annie" Ash'] * 2
    lines = map("{} - {}: {}\n".format, times, authors, said)
    table, texts, _ = read(written(tmp_path / "a.txt", "".join(lines)))
    assert (texts, table["author"].tolist()) == (said, authors)


def test_no_message_is_lost_when_the_clocks_go_back(tmp_path):
    clocks = ["01:40", "01:50", "01:55", "01:05", "02:10"]
    lines = (f"27/10/2024, {clock} - Bo: {text}\n" for clock, text in zip(clocks, SENTENCES, strict=False))
    assert read(written(tmp_path / "a.txt", "".join(lines)))[1] == SENTENCES[:5]
