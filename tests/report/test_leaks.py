"""The page and the workbook are sent to other people."""

import base64
import gzip
import re
from zipfile import ZipFile

from lightning_topics.jobs.name import questions
from lightning_topics.report.page import render_page
from lightning_topics.report.workbook import write_workbook
from lightning_topics.run.parts import Themes, passage_texts
from lightning_topics.run.tables.declared import Tables
from lightning_topics.storage.old_notes import parted
from tests.analysis.runs import changed
from tests.report.planted import posts, run_of
from tests.text.masks import masked


def test_neither_holds_a_path_or_a_value_of_the_cluster_column(tmp_path):
    table = posts()
    table["mail"] = (
        table.author.str[0] + (table.index % 3).astype(str).where(table.author == "Ann", "") + "@secret.org"
    )
    run = run_of(table, covariates=["author"])
    paths = {
        "codebook": "/home/secret/a.yaml",
        "embeddings": "C:\\secret\\e5",
        "stop_words": ["~/secret/s.txt"],
    }
    documents = run.documents.assign(cluster=table.mail)
    note = "No interval for 'author': the comparison hangs entirely on a single mail (B@secret.org)."
    found = Tables(
        changed(run, asked=run.asked | paths, cluster="mail", documents=documents, notes=[parted(note)])
    )
    sent = all_that_is_sent(found, tmp_path)
    assert "a.yaml" in sent and "secret" not in sent


def test_personal_details_are_masked_also_across_passages_and_as_groups(tmp_path):
    table = posts()
    details = "Write to kim.vale@mailbox.example or call +44 20 7946 0958, card 4111 1111 1111 1111"
    details += ", on 2016-03-04."
    table["text"] = [f"{text[: 40 + row % 30]} {details} {text[:30]}" for row, text in enumerate(table.text)]
    table["author"] = table.author.replace({"Ann": "ann@mailbox.example", "Bob": "bob@mailbox.example"})
    found = Tables(run := run_of(table, passage_words=10, covariates=["author"], themes=Themes()))
    sent = all_that_is_sent(found, tmp_path) + "".join(one.prompt for one in questions(found))
    assert re.findall(r"mailbox|kim\.vale|7946 0|4111 1|1111 1", sent) == []
    assert all(part in sent for part in ["on 2016-03-04", "[e-mail address 1]", "[e-mail address 2]"])
    assert f"{len(table)} e-mail addresses, {len(table)} phone numbers, {len(table)} card numbers" in sent
    passages = found.shown.passages.assign(text=passage_texts(found.shown.passages, found.shown.texts))
    assert passages.groupby("document").text.agg("".join).tolist() == [masked(text) for text in table.text]
    assert found.documents.text.equals(table.text)
    kept = Tables(changed(run, asked=run.asked | {"keep_personal": True}))
    assert "kim.vale@mailbox.example" in all_that_is_sent(kept, tmp_path)


def all_that_is_sent(found, folder):
    page = render_page(found)
    packed = [gzip.decompress(base64.b64decode(one)) for one in re.findall(r'octet-stream">([^<]+)', page)]
    assert len(packed) == 2
    write_workbook(found, folder / "report.xlsx")
    with ZipFile(folder / "report.xlsx") as book:
        return page + b"".join([*map(book.read, book.namelist()), *packed]).decode()
