import os
import subprocess
import sys

import pandas as pd
import pytest
import yaml
from lightning_utilities.core.imports import RequirementCache

from lightning_topics.cli.main import main
from tests.analysis.posts import posts


def test_help_lists_every_subcommand(capsys):
    with pytest.raises(SystemExit) as exit:
        main(["--help"])
    assert exit.value.code == 0
    listed = {line.split()[0] for line in capsys.readouterr().out.splitlines() if line.strip()}
    assert {"explore", "report", "apply", "fit", "validate", "test", "predict"} <= listed


def test_explore_its_config_and_report(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    table = posts(32).assign(year=2016)
    table.loc[0, "text"] = ""
    table.to_csv("posts.csv", index=False)
    flags = "--text_column Text --group_column party --time_column year --refits 0 --stop_words farm,sea barn"
    main(f"explore posts.csv {flags} --out first".split())
    printed = capsys.readouterr().out
    for part in ("Read 32 rows", "1 of the 32", "Trends are left out", "Top words", "report.html"):
        assert part in printed
    assert set(pd.read_csv("first/effects.csv").term) == {"party[Republican]"}
    assert not {"farm", "sea", "barn"} & set(pd.read_csv("first/words.csv").word)
    config = yaml.safe_load((tmp_path / "first/config.yaml").read_text())
    assert (config["source"], config["text_column"], config["num_topics"]) == ("posts.csv", "Text", None)

    main(["explore", "--config", "first/config.yaml", "--out", "second"])
    for name in ("documents.csv", "config.yaml"):
        assert (tmp_path / "second" / name).read_text() == (tmp_path / "first" / name).read_text()

    # The group's reference level does not outlive the group.
    earlier = config | {"reference": ["party=Republican"]}
    (tmp_path / "earlier.yaml").write_text(yaml.safe_dump(earlier))
    main(["explore", "--config", "earlier.yaml", "--group_column", "subject", "--out", "third"])
    assert set(pd.read_csv("third/effects.csv").covariate) == {"subject"}

    (tmp_path / "first/edits.yaml").write_text("names:\n  1: '[bold]Mine'")
    main(["report", "first"])
    assert "[bold]Mine: " in capsys.readouterr().out
    main(["apply", "first", "posts.csv", "--out", "tagged.csv"])
    assert "[bold]Mine" in capsys.readouterr().out
    assert (tmp_path / "tagged.csv").read_text() == (tmp_path / "first/documents.csv").read_text()


def test_help_and_mistakes_do_not_wait_for_torch(tmp_path):
    posts(32).to_csv(tmp_path / "posts.csv", index=False)
    script = """
import sys
from lightning_topics.cli.main import main
for command in sys.argv[1:]:
    try:
        main(command.split())
    except SystemExit as stop:
        print("status", stop.code)
print("imported", sorted({"torch", "lightning", "sklearn"} & set(sys.modules)))
"""
    commands = [
        "explore --help",
        "explore posts.csv --out run --wrong",
        f"explore {tmp_path}/absent.csv --out {tmp_path}/run",
        f"explore {tmp_path}/posts.csv --group_column absent --out {tmp_path}/run",
        f"apply {tmp_path}/absent posts.csv --out tagged.csv",
    ]
    done = subprocess.run(
        [sys.executable, "-c", script, *commands], capture_output=True, text=True, check=True
    )
    assert done.stdout.splitlines()[-6:] == [*(f"status {code}" for code in (0, 2, 1, 1, 1)), "imported []"]


def test_torchmetrics_is_not_told_of_the_slow_packages_that_no_job_needs(monkeypatch):
    monkeypatch.setattr(RequirementCache, "__bool__", RequirementCache.__bool__)  # so that it is put back
    monkeypatch.setattr(sys, "argv", ["lightning-topics", "explore", "--help"])
    monkeypatch.setattr("lightning_topics.cli.main.atexit.register", lambda *_: None)
    assert RequirementCache("matplotlib")
    with pytest.raises(SystemExit):
        main()
    assert not RequirementCache("matplotlib") and RequirementCache("numpy>=1")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("explore absent.csv --out run", "no file or folder"),
        ("explore posts.csv --text_column body --out run", "no column 'body'"),
        ("explore posts.csv --out posts.csv", "must name a folder"),
        ("explore posts.csv --out posts.csv/run", "Not a directory"),
        ("explore posts.csv --config posts.csv --out run", "must hold lines"),
        ("explore --out run", "name the FILE"),
        ("report run", "no run.zip"),
    ],
)
def test_bad_input_gives_one_message_and_no_folder(tmp_path, monkeypatch, capsys, command, cause):
    monkeypatch.chdir(tmp_path)
    posts(32).to_csv("posts.csv", index=False)
    with pytest.raises(SystemExit) as exit:
        main(command.split())
    printed = capsys.readouterr()
    assert exit.value.code != 0
    assert cause in printed.err
    assert "Fitting" not in printed.out
    assert [path.name for path in tmp_path.iterdir()] == ["posts.csv"]


def test_only_a_job_that_is_done_leaves_at_once_and_with_all_that_it_printed():
    program = (
        "import atexit, sys; from lightning_topics.cli import main as own; sys.argv[1:] = ['report']\n"
        "atexit.register(print, 'taken apart'); own._dispatch = lambda _: print('said') or {}\n"
        "own.main()"
    )
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    for ending, expected in ("None", (0, "said\n")), ("sys.exit(3)", (3, "said\ntaken apart\n")):
        command = [sys.executable, "-c", program.format(ending)]
        done = subprocess.run(command, capture_output=True, text=True, env=buffered)
        assert (done.returncode, done.stdout) == expected
