"""`name`, against a stand-in for a language model's server."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pandas as pd
import pytest

from lightning_topics.cli.name import name_command
from lightning_topics.errors import InputError
from lightning_topics.jobs.language_model import UnusableReply, host_of, parsed
from lightning_topics.jobs.name import name_topics


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"key": self.headers["Authorization"]})
        usual = json.dumps({"name": f"Name {len(self.server.requests)}", "sentence": "A sentence."})
        reply = (self.server.script.pop(0) if self.server.script else None) or usual
        body = json.dumps({"choices": [{"message": {"content": reply}}]} if isinstance(reply, str) else reply)
        self.send_response(reply if isinstance(reply, int) else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """Its `script` has the next replies: a status, a message's text, a whole body, or None for a good one."""
    monkeypatch.setenv("OPENAI_API_KEY", "a key")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.script, server.url = [], [], f"http://127.0.0.1:{server.server_port}/v1"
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
    assert ["response_format" in request for request in server.requests[:2]] == [True, False]


def test_finished_names_outlast_failures_and_are_not_asked_for_again(server, folder):
    server.script = [None, {"choices": []}, *[500] * 4, None, 401]
    with pytest.raises(InputError, match="OPENAI_API_KEY"):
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


@pytest.mark.parametrize("reply", [None, "", "I cannot help with that.", '{"name": ["a"]}', "word " * 50])
def test_a_reply_without_a_name_is_refused(reply):
    with pytest.raises(UnusableReply):
        parsed(reply)


def test_an_address_is_checked_and_printed_without_its_password():
    assert host_of("https://me:secret@localhost:8080/v1") == "localhost:8080"
    for address in ("", "localhost:8080", "http://localhost:port"):
        with pytest.raises(InputError, match="base_url"):
            host_of(address)
