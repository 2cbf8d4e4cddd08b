"""The image encoder's weights for tests, and a stand-in for the model hub on loopback."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from huggingface_hub import try_to_load_from_cache

from calcmap.core.encoder.running import NAME
from calcmap.core.sources.encoder import WEIGHTS


def weights_file():
    """From the hub client's cache. No test downloads it."""
    found = try_to_load_from_cache(NAME, WEIGHTS)
    if not isinstance(found, str):
        pytest.skip(f"run `hf download {NAME} {WEIGHTS}` to test the image encoder")
    return Path(found)


@contextmanager
def hub(monkeypatch, *bodies):
    """Answers with each body in turn, then with the last. Gives the paths that were asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = bodies[min(len(asked), len(bodies) - 1)]
            asked.append(self.path)
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        try:
            yield asked
        finally:
            server.shutdown()
