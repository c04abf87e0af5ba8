"""The page and the workbook are sent to other people."""

import base64
import gzip
import re
from zipfile import ZipFile

from lightning_topics.report.page import render_page
from lightning_topics.report.workbook import write_workbook
from lightning_topics.run.tables.declared import Tables
from lightning_topics.storage.old_notes import parted
from tests.analysis.runs import changed
from tests.report.planted import posts, run_of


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
    page = render_page(found)
    packed = re.findall(r'octet-stream">([^<]+)', page)
    write_workbook(found, tmp_path / "report.xlsx")
    with ZipFile(tmp_path / "report.xlsx") as book:
        parts = [
            *map(book.read, book.namelist()),
            *(gzip.decompress(base64.b64decode(one)) for one in packed),
        ]
    assert len(packed) == 2 and "a.yaml" in page
    assert not any(b"secret" in part for part in [page.encode(), *parts])
