"""Listening on the loopback address, and opening the browser there."""

import errno
import secrets
import socket
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread

import uvicorn

from lightning_topics.errors import InputError
from lightning_topics.jobs.live import LiveRun
from lightning_topics.workbench.routes import application

_LOOPBACK = "127.0.0.1"


class Workbench:
    """It holds its port from the start, so its `address` may be opened before `serve` has begun."""

    def __init__(self, live: LiveRun, port: int = 0) -> None:
        if not 0 <= port <= 65_535:
            raise InputError(f"--port {port} must be from 1 to 65535.")
        try:
            self._socket = socket.create_server((_LOOPBACK, port))
        except OSError as error:
            why = "is in use" if error.errno == errno.EADDRINUSE else "is not open to you"
            raise InputError(
                f"Port {port} {why}. Choose another, or leave --port out for a free one."
            ) from None
        secret, port = secrets.token_urlsafe(24), self._socket.getsockname()[1]
        self.address = f"http://{_LOOPBACK}:{port}/{secret}/"
        app = application(live, secret, port)
        # A log of the requests would hold the secret.
        config = uvicorn.Config(app, lifespan="off", ws="none", access_log=False, log_config=None)
        self._server = uvicorn.Server(config)

    def serve(self) -> None:
        """Until Ctrl+C or `stop`. An action in hand is finished first."""
        with self._socket:
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True

    @contextmanager
    def in_browser(self) -> Iterator[None]:
        """Other users can read a browser's command line, so it gets a private file that leads on."""
        with TemporaryDirectory() as private:
            path = Path(private, "workbench.html")
            path.write_text(f'<!doctype html><meta http-equiv="refresh" content="0;url={self.address}">')
            Thread(target=webbrowser.open, args=[path.as_uri()], daemon=True).start()
            yield
