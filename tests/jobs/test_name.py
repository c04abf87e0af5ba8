"""`name`, against a stand-in for a language model's server."""

import json
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pandas as pd
import pytest

from lightning_topics.cli.name import name_command
from lightning_topics.errors import InputError
from lightning_topics.jobs.language_model import LanguageModel, UnusableReply, host_of, key_name, parsed
from lightning_topics.jobs.name import name_topics


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(
            request | {"key": self.headers["Authorization"], "all": str(self.headers)}
        )
        time.sleep(self.server.delay)
        usual = json.dumps({"name": f"Name {len(self.server.requests)}", "sentence": "A sentence."})
        reply = (self.server.script.pop(0) if self.server.script else None) or usual
        body = json.dumps({"choices": [{"message": {"content": reply}}]} if isinstance(reply, str) else reply)
        self.send_response(reply if isinstance(reply, int) else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After", "0")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """Its `script` has the next replies: a status, a message's text, a whole body, or None for a good one."""
    monkeypatch.setenv("LIGHTNING_TOPICS_API_KEY", "a key")
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.script, server.url = [], [], f"http://127.0.0.1:{server.server_port}/v1"
        server.delay = 0
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def names(folder):
    return pd.read_csv(folder / "topics.csv").name.tolist()


def test_names_reach_the_report_and_a_persons_name_and_comments_stay(server, folder, table, capsys):
    (folder / "edits.yaml").write_text("names:\n  0: Mine  # my note\nhide: [3]\n")
    args = [str(folder), "--llm", "/models/small.gguf", "--base_url", server.url]
    name_command([*args, "--dry_run"])
    shown = capsys.readouterr().out
    assert not server.requests
    server.script = [400, 429, '{"name": "mine", "sentence": "<b>Bold</b>"}']
    name_command(args)
    assert "Sending" in "".join(capsys.readouterr())
    assert names(folder)[:3] == ["Mine", "mine (topic 1)", "Name 4"]
    edits = (folder / "edits.yaml").read_text()
    assert "# my note" in edits and "model_written:" in edits and "/models" not in edits
    sent = [request["messages"][0]["content"] for request in server.requests]
    assert all(prompt in shown for prompt in sent) and "For topic 3" not in shown
    assert {request["key"] for request in server.requests} == {"Bearer a key"}
    assert ["response_format" in request for request in server.requests[:4]] == [True, False, False, True]


def test_finished_names_outlast_failures_and_are_not_asked_for_again(server, folder):
    server.script = [None, {"choices": []}, *[500] * 4, None, 401]
    with pytest.raises(InputError, match="LIGHTNING_TOPICS_API_KEY"):
        name_topics(folder, "small", server.url, progress=False)
    assert names(folder)[::3] == ["Name 1", "Name 7"]
    server.script = [None, '{"name": "cut o']
    with pytest.raises(ConnectionError, match=r"no name for topic 2\."):
        name_topics(folder, "small", server.url, progress=False)
    asked = len(server.requests)
    found = name_topics(folder, "small", server.url, progress=False)
    assert len(server.requests) == asked + 1
    assert all(name.startswith("Name") for name in [*found.topics.name, *found.families.name])


@pytest.mark.parametrize(
    "reply",
    [
        'Here:\n```json\n{"name": "Farming.", "sentence": "On\\nwheat."}\n```',
        '<think>{maybe}</think>{"name": "Farm\\u001bing", "sentence": "On wheat."}',
        '**Name:** "Farming"\n**Sentence:** On wheat.',
    ],
)
def test_a_reply_is_read_in_the_forms_that_models_give(reply):
    assert parsed(reply) == ("Farming", "On wheat.")


@pytest.mark.parametrize(
    "reply", [None, "", "I cannot help with that.", '{"name": ["a"]}', "word " * 50, "<think>Farming\nor"]
)
def test_a_reply_without_a_name_is_refused(reply):
    with pytest.raises(UnusableReply):
        parsed(reply)


def test_an_address_is_checked_and_printed_without_its_password():
    assert host_of("https://me:secret@localhost:8080/v1") == "localhost:8080"
    for address in ("", "localhost:8080", "http://localhost:port"):
        with pytest.raises(InputError, match="base_url"):
            host_of(address)


def test_another_server_never_sees_what_is_meant_for_openai(server, tmp_path, monkeypatch):
    monkeypatch.delenv("LIGHTNING_TOPICS_API_KEY")
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "secret")
    LanguageModel("small", server.url, tmp_path / "cache").suggest("Name it.")
    assert "secret" not in server.requests[0]["all"]
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    LanguageModel("small", server.url, tmp_path / "cache").suggest("Name another.")
    assert server.requests[1]["key"] == "Bearer secret"


def test_which_key_an_address_gets(monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.delenv("LIGHTNING_TOPICS_API_KEY", raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    assert (
        key_name("https://api.openai.com/v1") == key_name("https://eu.api.openai.com/v1") == "OPENAI_API_KEY"
    )
    for other in (
        "https://api.openai.com.example/v1",
        "https://api.openai.com@llm.example",
        "http://llm.example",
    ):
        assert key_name(other) == "LIGHTNING_TOPICS_API_KEY"
    monkeypatch.setenv("LIGHTNING_TOPICS_API_KEY", "secret")
    for clear in ("http://api.openai.com/v1", "http://llm.example/v1"):
        with pytest.raises(InputError, match="unencrypted"):
            key_name(clear)


def test_a_slow_request_is_sent_once_and_a_cut_reply_is_no_name(server, tmp_path, monkeypatch):
    server.script = [{"choices": [{"finish_reason": "length", "message": {"content": "Farming and"}}]}]
    with pytest.raises(UnusableReply, match="cut off"):
        LanguageModel("small", server.url, tmp_path / "cache").suggest("Name it.")
    monkeypatch.setattr("lightning_topics.jobs.language_model._SECONDS", 0.2)
    server.delay = 0.6
    with pytest.raises(ConnectionError, match="no answer within"):
        LanguageModel("small", server.url, tmp_path / "cache").suggest("Name it.")
    time.sleep(0.6)
    assert len(server.requests) == 2
