"""CPU seconds to read a table of each format and its dates, at two sizes, beside pandas's own reader.

python benchmarks/tables/reading.py ../shared/data/coded/bills.parquet 100000 1000000
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from lightning_topics.tables.readers import read_texts
from lightning_topics.tables.time_bins import read_times


def lines(form):
    def write(table, path):
        path.write_text("".join(form.format(*row) for row in table.itertuples(index=False)), "utf-8")

    return write


FORMATS = {  # how to write each, and pandas's reader
    "table.csv": (lambda table, path: table.to_csv(path, index=False), pd.read_csv),
    "table.jsonl": (
        lambda table, path: table.to_json(path, orient="records", lines=True),
        lambda path: pd.read_json(path, lines=True),
    ),
    "table.parquet": (pd.DataFrame.to_parquet, pd.read_parquet),
    "table.xlsx": (
        lambda table, path: table.to_excel(path, index=False),
        lambda path: pd.read_excel(path, engine="calamine"),
    ),
    "table.dta": (lambda table, path: table.to_stata(path, version=118, write_index=False), pd.read_stata),
    "chat.txt": (lines("{1} - Author {0}: {2}\n"), None),
    "records.ris": (lines("TY  - JOUR\nID  - {0}\nAB  - {2}\nER  - \n\n"), None),
}


def seconds(work, *arguments, **options):
    start = time.process_time()
    work(*arguments, **options)
    return time.process_time() - start


def main(corpus, *sizes):
    texts = pd.read_parquet(corpus)["text"].str.replace(r"\s+", " ", regex=True).to_numpy()
    print("file, rows, seconds, seconds a million rows, times pandas")
    for rows in map(int, sizes):
        times = pd.date_range("2020-01-01", periods=rows, freq="min").strftime("%d/%m/%Y %H:%M")
        table = pd.DataFrame({"id": np.arange(rows), "time": times, "answer": np.resize(texts, rows)})
        for name, (write, peer) in FORMATS.items():
            with TemporaryDirectory() as folder:
                write(table, path := Path(folder, name))
                own = seconds(read_texts, path, notify=lambda notice: None)
                ratio = f"{own / seconds(peer, path):.1f}" if peer else ""
            print(f"{name}, {rows}, {own:.1f}, {own / rows * 1e6:.1f}, {ratio}", flush=True)
        own, peer = seconds(read_times, table["time"]), seconds(pd.to_datetime, table["time"], dayfirst=True)
        print(f"dates, {rows}, {own:.1f}, {own / rows * 1e6:.1f}, {own / peer:.1f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
