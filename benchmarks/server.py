"""Sixteen clients make 10,000 tagging requests of a server that this script starts on loopback.

Each request is one raw sentence that the model has not seen, and each reply must equal `tag_text`'s result.
The clients write prepared bytes to sockets: an HTTP library would be slow enough to hide the cost.
"""

import asyncio
import itertools
import json
import math
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

import ensemble_tagger as et
from benchmarks.common import print_table, verdict

CLIENTS = 16
REQUESTS = 10_000
ROUNDS = 10  # the endpoints take turns, so that other load on the machine falls on both
ROUND_LIMIT_SECONDS = 120


def message(method: str, path: str, body: bytes = b"") -> bytes:
    headers = f"Host: 127.0.0.1\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
    return f"{method} {path} HTTP/1.1\r\n{headers}\r\n\r\n".encode() + body


async def send(port: int, requests: Sequence[bytes]) -> list[bytes | None]:
    """The body of each reply, or None where its status was not 200."""
    replies: list[bytes | None] = [None] * len(requests)
    waiting = enumerate(requests)

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for index, request in waiting:
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
            replies[index] = body if head.startswith(b"HTTP/1.1 200") else None
        writer.close()

    await asyncio.wait_for(asyncio.gather(*(client() for _ in range(CLIENTS))), ROUND_LIMIT_SECONDS)
    return replies


def is_right(reply: bytes, expected: list[list[et.TaggedToken]]) -> bool:
    """A reply leaves out `layers` when the tag is the only one."""
    found = [et.TaggedToken(**word) for words in json.loads(reply)["sentences"] for word in words]
    tokens = list(itertools.chain(*expected))
    return len(found) == len(tokens) and all(
        ours._replace(confidence=0, layers=theirs.layers) == theirs._replace(confidence=0)
        and math.isclose(ours.confidence, theirs.confidence, abs_tol=1e-4)
        for ours, theirs in zip(found, tokens, strict=True)
    )


def measure(tagger: et.Tagger, texts: list[str]) -> list[object]:
    asked = list(itertools.islice(itertools.cycle(texts), REQUESTS))
    requests = {
        "tag": [message("POST", "/api/tag", json.dumps({"text": text}).encode()) for text in asked],
        "empty": [message("GET", "/api/health")] * REQUESTS,
    }
    seconds = dict.fromkeys(requests, 0.0)
    replies: dict[str, list[bytes | None]] = {kind: [] for kind in requests}
    with tempfile.TemporaryDirectory() as folder:
        tagger.save(Path(folder, "model.etm"))
        command = [sys.executable, "-m", "ensemble_tagger", "serve", "model.etm", "--port", "0"]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
            try:
                port = urlsplit(server.stdout.readline().strip()).port
                if port is None:
                    sys.exit("the server did not start")
                for start, kind in itertools.product(range(0, REQUESTS, REQUESTS // ROUNDS), requests):
                    began = time.perf_counter()
                    replies[kind] += asyncio.run(
                        send(port, requests[kind][start : start + REQUESTS // ROUNDS])
                    )
                    seconds[kind] += time.perf_counter() - began
            finally:
                server.terminate()
    expected = {text: tagger.tag_text(text) for text in texts}
    failed = sum(found.count(None) for found in replies.values())
    pairs = zip(replies["tag"], asked, strict=True)
    wrong = sum(not is_right(reply, expected[text]) for reply, text in pairs if reply)
    ratio = seconds["empty"] / seconds["tag"]
    rates = (f"{REQUESTS / taken:,.0f}" for taken in seconds.values())
    return [*rates, f"{ratio:.2f}", failed, wrong, verdict(ratio >= 0.5 and not failed and not wrong)]


def main() -> None:
    rows = []
    for name in ("te_mtg", "tr_imst", "hu_szeged"):
        data = et.load_dataset(name)
        texts = [" ".join(words) for words in data.test.words]
        words = f"{data.test.token_count / len(texts):.0f}"
        rows.append([name, words, *measure(et.make_tagger("default").fit(data.train), texts)])
    header = ["corpus", "words a request", "tagging/s", "empty/s", "ratio", "failed", "wrong", "at least 0.5"]
    print_table(header, rows)


if __name__ == "__main__":
    main()
