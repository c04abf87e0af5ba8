import pandas as pd
import pytest
import yaml

from lightning_topics.cli.main import main
from tests.analysis.posts import posts


def test_help_lists_every_subcommand(capsys):
    with pytest.raises(SystemExit) as exit:
        main(["--help"])
    assert exit.value.code == 0
    listed = {line.split()[0] for line in capsys.readouterr().out.splitlines() if line.strip()}
    assert {"explore", "report", "fit", "validate", "test", "predict"} <= listed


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
    assert (config["source"], config["text_column"], config["num_topics"]) == ("posts.csv", "text", 2)

    main(["explore", "--config", "first/config.yaml", "--out", "second"])
    for name in ("documents.csv", "config.yaml"):
        assert (tmp_path / "second" / name).read_text() == (tmp_path / "first" / name).read_text()

    (tmp_path / "first/edits.yaml").write_text("names:\n  1: '[bold]Mine'")
    main(["report", "first"])
    assert "[bold]Mine: " in capsys.readouterr().out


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
