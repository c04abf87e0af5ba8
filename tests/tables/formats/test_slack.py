import json
import shutil

import pytest

from tests.tables.sources import read, written

MESSAGES = [
    {"subtype": "channel_join", "user": "U1", "text": "<@U1> has joined the channel"},
    {"user": "U1", "text": "<@U2> <!here> Fish &amp; chips at 12:30:00 :tada::skin-tone-2:", "blocks": []},
    {"bot_id": "B1", "text": "The build passed"},
    {"subtype": "thread_broadcast", "user": "U2", "text": "See <https://example.org|the menu>"},
]
DAY = [{"type": "message", "ts": f"170441280{n}.000100", **own} for n, own in enumerate(MESSAGES)]


@pytest.mark.parametrize("source", [".", "all", "all.zip", "all/food", "all/food/2024-01-05.json"])
def test_messages_with_channel_author_and_time(tmp_path, source):
    written(tmp_path / "all/users.json", json.dumps([{"id": "U1", "profile": {"real_name": "Ann Ash"}}]))
    written(tmp_path / "all/channels.json", json.dumps([{"id": "C1", "name": "food"}]))
    written(tmp_path / "all/food/2024-01-05.json", json.dumps(DAY))
    if source == "all.zip":
        shutil.make_archive(tmp_path / "all", "zip", tmp_path / "all")
    table, texts, said = read(tmp_path / source)
    assert texts == ["", "Fish & chips at 12:30:00", "", "See the menu"] and said.endswith(": 2.")
    assert table.loc[[1, 3], ["channel", "author", "time"]].to_numpy().tolist() == [
        ["food", "Ann Ash", "2024-01-05 00:00:01"],
        ["food", "U2", "2024-01-05 00:00:03"],
    ]


@pytest.mark.parametrize(
    ("fields", "notice"),
    [
        ({"type": "message", "ts": "1.0"}, {"subtype": "channel_leave"}),
        ({"type": "Default", "isPinned": False, "timestampEdited": None}, {"type": "GuildMemberJoin"}),
        ({"type": "Generic", "sender_name": "Bo", "timestamp_ms": 1}, {"type": "Unsubscribe"}),
        ({"type": "message"}, {"type": "service", "action": "invite_members"}),
    ],
)
def test_notices_of_other_chats_are_left_out(tmp_path, fields, notice):
    messages = [fields | {"text": "Hello"}, fields | notice | {"text": "Bo left"}]
    assert read(written(tmp_path / "a.json", json.dumps({"messages": messages})))[1] == ["Hello"]
