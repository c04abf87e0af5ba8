"""Asking an OpenAI-compatible server for one name and one sentence."""

import hashlib
import json
import os
import re
import time
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from lightning_topics.errors import InputError
from lightning_topics.run.edits import Suggestion

OPENAI_KEY, OTHER_KEY = "OPENAI_API_KEY", "LIGHTNING_TOPICS_API_KEY"

_NAME_CHARACTERS, _SENTENCE_CHARACTERS = 80, 300
_SECONDS = 600  # a local model without a GPU is slow
_BUSY = (429, 500, 502, 503)  # after these a request is sent again, since no work was done on it
_PAUSES = (1, 4, 16)  # seconds, unless the server names its own
_SCHEMA = {
    "type": "object",
    "properties": {
        "name": {"type": "string", "maxLength": _NAME_CHARACTERS},
        "sentence": {"type": "string", "maxLength": _SENTENCE_CHARACTERS},
    },
    "required": ["name", "sentence"],
    "additionalProperties": False,
}
_OPTIONS = {
    "response_format": {"type": "json_schema", "json_schema": {"name": "topic", "schema": _SCHEMA}},
    "max_completion_tokens": 4_000,  # a model that reasons spends most of them unseen
}


class UnusableReply(Exception):
    """This request failed, and another may not."""


class LanguageModel:
    """Usable replies are kept in `cache`, a line each, so that no question is paid for twice."""

    def __init__(self, model: str, base_url: str, cache: Path) -> None:
        try:
            from openai import OpenAI
        except ImportError:
            raise InputError("`name` needs the `llm` extra: pip install openai") from None
        self.host = host_of(base_url)
        self._model, self._cache = model, cache
        self._key_name = key_name(base_url)
        # A local server wants no key, but the client insists on one.
        key = os.environ.get(self._key_name) or "none"
        self._client = OpenAI(base_url=base_url, api_key=key, max_retries=0, timeout=_SECONDS)
        if self._key_name != OPENAI_KEY:  # the client reads these from the environment by itself
            self._client.organization = self._client.project = None
        self._replies: dict[str, str] = {}
        for line in cache.read_bytes().splitlines() if cache.exists() else []:
            with suppress(ValueError, TypeError, UnusableReply):  # such a line is asked again
                asked, reply = json.loads(line)
                parsed(reply)
                self._replies[asked] = reply

    def suggest(self, prompt: str) -> Suggestion:
        asked = json.dumps([self._model, str(self._client.base_url), prompt])
        key = hashlib.sha256(asked.encode()).hexdigest()
        reply = self._replies.get(key) or self._ask(prompt, _OPTIONS)
        name, sentence = parsed(reply)
        if key not in self._replies:
            with self._cache.open("a", encoding="utf-8") as file:
                file.write(json.dumps([key, reply]) + "\n")
        # A local model often goes by its path, and the page names the model.
        return Suggestion(name, sentence, re.split(r"[/\\]", self._model)[-1])

    def _ask(self, prompt: str, options: dict[str, Any], pauses: tuple[int, ...] = _PAUSES) -> str:
        import openai

        try:
            messages: Any = [{"role": "user", "content": prompt}]
            answer = self._client.chat.completions.create(model=self._model, messages=messages, **options)
            if answer.choices[0].finish_reason == "length":
                raise UnusableReply("the reply was cut off")
            return answer.choices[0].message.content or ""
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            if not options:
                raise UnusableReply(_said(error)) from None
            return self._ask(prompt, {})  # the server may not know them, or may refuse only this prompt
        except (openai.AuthenticationError, openai.PermissionDeniedError):
            raise InputError(
                f"{self.host} wants a key that it accepts. Put one in {self._key_name}."
            ) from None
        except openai.APITimeoutError:
            raise ConnectionError(f"{self.host} gave no answer within {_SECONDS} seconds.") from None
        except openai.NotFoundError:
            raise InputError(
                f"{self.host} has no model {self._model!r} at this address. Check `llm`, and `base_url`, "
                "which usually ends in /v1."
            ) from None
        except openai.APIConnectionError:
            raise ConnectionError(f"{self.host} does not answer. Check `base_url`.") from None
        except openai.APIStatusError as error:
            if error.status_code not in _BUSY or not pauses:
                raise UnusableReply(_said(error)) from None
            asked = error.response.headers.get("retry-after", "")
            time.sleep(min(int(asked), 60) if asked.isdecimal() else pauses[0])
            return self._ask(prompt, options, pauses[1:])
        except (ValueError, AttributeError, LookupError, TypeError):  # the client does not check a reply
            raise UnusableReply("the reply is no chat completion") from None


def host_of(base_url: str) -> str:
    """Without a user's name and password, which must not be printed."""
    with suppress(ValueError):
        parts = urlsplit(base_url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.netloc.rpartition("@")[2]
    raise InputError("`base_url` must be a server's address, such as http://localhost:8080/v1.")


def key_name(base_url: str) -> str:
    """The environment variable whose key this server may see.

    OpenAI's key is meant for OpenAI, or for the server in OPENAI_BASE_URL. No key crosses a network in
    the clear.
    """
    parts, paired = urlsplit(base_url), urlsplit(os.environ.get("OPENAI_BASE_URL", ""))
    host = parts.hostname or ""
    meant = parts[:2] == paired[:2] if paired.netloc else f".{host}".endswith(".api.openai.com")
    name, local = OPENAI_KEY if meant else OTHER_KEY, host == "localhost"
    with suppress(ValueError):
        local = ip_address(host).is_loopback
    if os.environ.get(name) and parts.scheme != "https" and not local:
        raise InputError(
            f"The key in {name} would travel to {host} unencrypted. Use an https address, or unset {name}."
        )
    return name


def parsed(reply: object) -> tuple[str, str]:
    """The name and the sentence: from a JSON object, or from two lines, as some models write them."""
    text = reply.rpartition("</think>")[2] if isinstance(reply, str) else ""
    if "<think>" in text:
        raise UnusableReply("the reply was cut off while the model was still thinking")
    if "{" in text:
        try:
            given = json.JSONDecoder().raw_decode(text, text.index("{"))[0]
        except (ValueError, RecursionError):
            raise UnusableReply("the reply is broken JSON") from None
        name, sentence = _tidy(given.get("name")), _tidy(given.get("sentence"))
    else:
        name, _, sentence = re.sub(r"(?im)^[*# ]*(?:name|sentence)\**:\**", "", text).strip().partition("\n")
        # A first line that ends like a sentence is a refusal or a preamble.
        name, sentence = "" if name.rstrip().endswith(tuple(".:!?")) else _tidy(name), _tidy(sentence)
    if not re.search(r"\w", name) or len(name) > _NAME_CHARACTERS:
        raise UnusableReply("the reply has no short name")
    if len(sentence) > _SENTENCE_CHARACTERS:
        sentence = sentence[:_SENTENCE_CHARACTERS].rsplit(" ", 1)[0] + "…"
    return name.rstrip("."), sentence


def _tidy(text: object) -> str:
    """One line, with nothing in it that a terminal would obey."""
    words = text.split() if isinstance(text, str) else []
    line = "".join(filter(str.isprintable, " ".join(words))).strip("* ")
    return line[1:-1] if len(line) > 1 and line[0] == line[-1] == '"' else line


def _said(error: Any) -> str:
    return f"the server answered {error.status_code}: {_tidy(error.response.text)[:200]}"
