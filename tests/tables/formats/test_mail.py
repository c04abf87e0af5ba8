import gzip
from email.message import EmailMessage

import pytest

from lightning_topics.errors import InputError
from lightning_topics.tables.readers import read_texts, texts_of
from tests.tables.sources import read, written


def mail(body, headers=(), **content):
    message = EmailMessage()
    for name, value in {"From": "Zoë Ash <Zoe@example.org>", "Subject": "Café", **dict(headers)}.items():
        message[name] = value
    message["Date"] = "Tue, 02 Jan 2024 23:30:00 -0500"
    message.set_content(body, **content)
    message.add_attachment("An attachment", filename="a.txt")
    return message.as_bytes()


MAILS = [
    mail("The café was shut.\n\nFrom what I saw, all day."),
    mail("The café was full.", {"X-Queue": "food"}, charset="latin-1", cte="base64"),
    mail("<p>Late<br>again</p><blockquote><p>Was it <b>on</b><br>time?</p></blockquote>Bye", subtype="html"),
    mail("I am away.", {"Auto-Submitted": "auto-replied"}),
]
BODIES = [
    "The café was shut.\n\nFrom what I saw, all day.",
    "The café was full.",
    "Late\nagain\n\n> Was it on\n> time?\n\nBye",
]
MAILBOX = b"".join(b"From zoe@example.org Tue Jan  2 23:30:00 2024\n" + one + b"\n" for one in MAILS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.mbox", MAILBOX),
        ("a.txt", MAILBOX.replace(b"\n", b"\r\n").replace(b"base64", b"base64 ")),
        ("a.mbox.gz", gzip.compress(MAILBOX)),
    ],
    ids=range(3),
)
def test_the_text_is_the_body(tmp_path, name, content):
    table, texts, said = read(written(tmp_path / name, content), columns=["x-queue"])
    assert texts == BODIES and "automatic replies and notices of delivery: 1" in said
    first = table.loc[0, ["time", "sender", "sender_name", "subject"]].tolist()
    assert first == ["2024-01-02 23:30:00-05:00", "zoe@example.org", "Zoë Ash", "Café"]
    assert table["X-Queue"][1] == "food"


def test_a_folder_of_mails_with_their_subjects(tmp_path):
    for number, one in enumerate(MAILS):
        written(tmp_path / f"inbox/{number}.eml", one)
    written(tmp_path / "saved.csv", "a,b\n1,2\n")
    names, table = read_texts(tmp_path, ["subject", "body"], notify=len)
    assert texts_of(table, names) == [f"Café\n\n{body}" for body in BODIES]
    assert set(table["folder"]) == {"inbox"}


def test_a_file_without_headers_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no mail"):
        read(written(tmp_path / "a.mbox", "Just some words\n"))
