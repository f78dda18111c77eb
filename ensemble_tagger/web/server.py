"""Running the workbench on a port."""

import gc
import re
import secrets
import socket
import threading

import uvicorn

from ensemble_tagger.errors import ConfigError
from ensemble_tagger.web.app import create_app
from ensemble_tagger.web.guard import is_loopback
from ensemble_tagger.web.workbench import Workbench


def required_token(host: str, token: str | None) -> str | None:
    """An address that others can reach is never served without a token."""
    if token and not re.fullmatch(r"[A-Za-z0-9_.~-]{16,}", token):
        raise ConfigError(
            "a token needs at least 16 characters, each a Latin letter, a digit or one of _ . ~ -"
        )
    return token or (None if is_loopback(host) else secrets.token_urlsafe(24))


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        raise ConfigError(
            f"cannot listen on {host} port {port}: {error}. Try another --port or --host"
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply's body waits 40 ms
    return listener


def serve(bench: Workbench, listener: socket.socket, token: str | None) -> None:
    """Print the address, then answer requests until interrupted."""
    config = uvicorn.Config(
        create_app(bench, token),
        log_level="warning",
        access_log=False,
        ws="none",
        timeout_graceful_shutdown=5,
    )
    host, port = listener.getsockname()[:2]
    name = {"0.0.0.0": socket.gethostname(), "::": socket.gethostname()}.get(
        host, f"[{host}]" if ":" in host else host
    )
    # By default the collector spends a tenth of each request on libraries' objects and short-lived words.
    gc.freeze()
    gc.set_threshold(20_000)
    print(f"http://{name}:{port}/{f'?token={token}' if token else ''}", flush=True)
    threading.Thread(target=bench.index.update, daemon=True).start()  # ready for the first search
    try:
        uvicorn.Server(config).run([listener])
    finally:
        bench.trainer.stop()
