import os
import shutil
import socket
import time
from urllib.parse import urlsplit

import pandas as pd
import pytest

from lightning_topics import InputError, open_run
from lightning_topics.cli.main import main
from lightning_topics.jobs.live import LiveRun
from lightning_topics.run import folder
from lightning_topics.workbench.server import Workbench
from tests.stored import FIXTURES

RENAME = {"action": "rename", "given": {"topic": 0, "name": "Taken over"}}


def test_only_the_holder_of_the_address_is_served(served, home):
    client, parts, before = served.client, urlsplit(served.address), (home / "edits.yaml").read_bytes()
    root, body = f"http://{parts.netloc}", {"version": served.version, **RENAME}
    assert parts.hostname == "127.0.0.1"
    for start in root, f"{root}/wrong", served.address[:-2], f"{root}/é":
        assert {client.get(f"{start}/{name}").status_code for name in ("", "report", "main.js")} == {403}
        assert client.post(f"{start}/act", json=body).status_code == 403
    origins = "http://other.example", "null", "http://127.0.0.1", f"https://{parts.netloc}"
    for headers in [{"host": f"other.example:{parts.port}"}, *({"origin": one} for one in origins)]:
        assert client.get("report", headers=headers).status_code == 403
        assert client.post("act", json=body, headers=headers).status_code == 403
    assert (home / "edits.yaml").read_bytes() == before
    assert client.post("act", json=body, headers={"origin": root}).status_code == 200
    assert client.get("", headers={"host": f"localhost:{parts.port}"}).status_code == 200


def test_it_serves_no_other_file(served):
    for name in (
        "documents.csv",
        "run.zip",
        "report.html",
        "%2e%2e/routes.py",
        "..%2froutes.py",
        ".oxlintrc.json",
    ):
        assert served.client.get(name).status_code == 404
    assert served.client.get("act").status_code == 405
    assert served.client.get("main.js").headers["content-type"].startswith("text/javascript")


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("act", b"not json"),
        ("topics", b"[1]"),
        ("topics", b'{"found": 1}'),
        ("act", b'{"version": 1, "action": "save", "given": {}}'),
        ("act", b'{"version": 1, "action": "rename", "given": {"topic": 99, "name": "x"}}'),
        ("act", b'{"version": 1, "action": "rename", "given": {"topic": 0, "name": [1]}}'),
        ("act", b'{"version": 1, "action": "merge", "given": {"topics": []}}'),
        ("act", b'{"version": 1, "action": "move", "given": {"rows": [[999, 0]], "topic": 0}}'),
        ("act", b'{"version": 1, "action": "code", "given": {"row": 1, "marks": [[["unknown"]]]}}'),
        ("text", b'{"row": 0}'),
        ("undo", b'{"version": 1}'),
    ],
)
def test_a_bad_request_gets_a_message_and_changes_nothing(served, name, body):
    answer = served.client.post(name, content=body)
    assert (answer.status_code, answer.json()["status"]["version"]) == (400, 1)
    assert answer.json()["error"].endswith(".")


def test_python_sees_each_edit_and_a_restart_undoes_them_all(serve, home):
    served, states = serve(home), []
    edits = [
        ("rename", {"topic": 0, "name": 'No: #1 "x" # y'}),
        ("split", {"topic": 1, "into": 2, "around": [], "names": {"3": "Half"}}),
        ("add", {"name": "Tides", "rows": [], "keywords": "tide, anchor"}),
        ("answer", {"topic": 4, "yes": [[1, 1]], "no": [[2, 1]]}),
        ("move", {"rows": [[5, 0], [6, 1]], "topic": None}),
        ("group", {"name": "Ours", "topics": [0, 3]}),
        ("group", {"name": "Theirs", "topics": [2, 3]}),
        ("merge", {"topics": [0, 2]}),
        ("hide", {"topic": 1}),
        ("remove", {"topic": 3}),
    ]
    for action, given in edits:
        states.append(open_run(home).tables)
        served.act(action, **given)
        found, shown = open_run(home), served.ask("topics")["topics"]
        assert found.tables.edits != states[-1].edits
        assert {one["topic"]: one["name"] for one in shown} == found.names
        assert {one["topic"]: one["raised"] for one in shown} == pytest.approx(
            found.mentions.mean().to_dict()
        )
    assert states[-1].edits.group == {"Ours": [0], "Theirs": [3]}

    served = serve(home)
    for earlier in reversed(states):
        assert served.change("undo").startswith("Undone")
        found = open_run(home)
        assert found.tables.edits == earlier.edits
        pd.testing.assert_frame_equal(found.shares, earlier.shares)
    assert not list(home.glob("edits-earlier*"))


def test_a_look_at_a_split_saves_nothing_and_is_what_the_split_gives(served, home):
    parts = served.ask("look", topic=0, into=2, around=[])["parts"]
    assert not open_run(home).tables.edits.shape
    served.act("split", topic=0, into=2, around=[])
    main_topic = open_run(home).main_topic
    for part in parts:
        assert part["count"] == (main_topic == part["topic"]).sum()
        assert set(main_topic[[one["row"] for one in part["passages"]]]) == {part["topic"]}


def test_an_older_tab_and_a_command_overwrite_nothing(served, home):
    served.act("rename", topic=0, name="First")
    assert served.client.post("act", json={"version": served.version - 1, **RENAME}).status_code == 409

    open_run(home).rename(1, "From Python").save()
    assert "changed elsewhere" in served.act("hide", topic=2)
    assert served.act("hide", topic=2).startswith("Hid")
    with folder.claimed(home):
        assert "A command is writing" in served.act("unhide", topic=2)
    assert [served.change("undo")[:6] for _ in range(2)] == ["Undone"] * 2
    assert open_run(home).tables.edits.names == {1: "From Python"}

    served.act("rename", topic=0, name="Ours")
    (path := home / "edits.yaml").write_text(path.read_text("utf-8").replace("Ours", "Typed"), "utf-8")
    served.change("undo")
    assert "left as it is" in served.change("undo")
    assert open_run(home).names[0] == "Typed"

    path.write_text("names: [")
    assert "cannot be read" in served.ask("refresh")["error"]
    assert "cannot be read" in served.act("hide", topic=2)
    assert path.read_text() == "names: ["


def test_python_cannot_save_over_what_the_workbench_did_since(served, home):
    found = open_run(home)
    served.act("add_category", name="farm")
    with pytest.raises(FileExistsError, match="has changed since"):
        found.save()


def test_a_merge_is_not_suggested_for_a_split(served):
    served.act("merge", topics=[0, 1])
    hints = [(one["action"], one["topics"]) for one in served.ask("suggestions")["suggestions"]]
    assert ("split", [0]) not in hints


def test_the_sample_has_no_suggestions_and_codes_can_be_undone(serve, home, texts):
    served = serve(home)
    served.act("use_topics")
    for name in texts["subject"].unique():
        served.act("add_category", name=name)
    for teach in [True] * 8 + [False] * 12:
        text = served.ask("queue", teach=teach, skip=[])["next"]
        assert bool(text["topics"]) == teach
        assert teach or not text["tags"]
        served.act("code", row=text["row"], marks=[[[texts["subject"][text["row"] - 1]]]])
        if teach:
            figures = served.ask("retrain")
    assert {one["low"] for one in figures["shares"]} <= {None}
    shares = pd.DataFrame(served.ask("retrain")["shares"])
    pd.testing.assert_frame_equal(shares, open_run(home).categories[shares.columns], check_dtype=False)
    tagged = served.ask("tagged", category="farm", skip=[])
    assert not {tagged["next"]["row"] - 1} & set(open_run(home).run.codes.drawn)

    row, before = text["row"], open_run(home).coding.codes(text["row"])
    served.act("code", row=row, marks=[[["sea", "farm"], 2, 9]])
    assert open_run(home).coding.codes(row).to_numpy().tolist() == [[2, 9, ["sea", "farm"], ""]]
    assert "report.xlsx" in served.change("publish")
    assert (home / "categories.csv").exists()
    serve(home).change("undo")
    pd.testing.assert_frame_equal(open_run(home).coding.codes(row), before)


def test_a_read_only_run_can_be_read_and_says_so(served, home, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # permissions do not bind root
    assert "read-only" in served.ask("topics")["status"]["read_only"]
    assert "read-only" in served.act("hide", topic=0)
    assert not open_run(home).tables.edits.hide


@pytest.mark.parametrize(
    "stored", sorted(FIXTURES.glob("*/*/run.zip")), ids=lambda path: str(path.parts[-3:-1])
)
def test_every_stored_format_opens(stored, serve, tmp_path):
    served = serve(home := shutil.copytree(stored.parent, tmp_path / "run"))
    topic = max(served.ask("topics")["topics"], key=lambda one: one["count"])["topic"]
    assert served.ask("passages", topic=topic)["passages"]
    assert "suggestions" in served.ask("suggestions")
    assert served.act("rename", topic=topic, name="Mine").startswith("Renamed")
    assert {"error"}.isdisjoint(served.ask("queue", teach=True, skip=[]) | served.ask("retrain"))
    found = open_run(home)
    assert found.names[topic] == "Mine"
    look = served.ask("look", topic=topic, into=2, around=[])
    assert "older format" in look["error"] if found.run.tags.counts is None else "older" not in str(look)


def test_a_busy_port_is_named(home):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="is in use"):
        Workbench(LiveRun(home), taken.getsockname()[1])


def test_the_command_prints_its_address_and_keeps_it_off_the_browsers_command_line(home, monkeypatch, capsys):
    opened = []

    def interrupted(workbench):
        while not opened:
            time.sleep(0.01)
        with workbench._socket:
            raise KeyboardInterrupt

    monkeypatch.setattr("sys.setswitchinterval", float)
    monkeypatch.setattr("webbrowser.open", opened.append)
    monkeypatch.setattr(Workbench, "serve", interrupted)
    main(["edit", str(home)])
    (address,) = [line for line in capsys.readouterr().out.splitlines() if line.startswith("http://")]
    assert opened[0].startswith("file:")
    assert urlsplit(address).path not in opened[0]
