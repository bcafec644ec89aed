"""One `tirasim run` whose only policy is this process, reached through two FIFOs."""

import json
import os
import select
import sqlite3
import subprocess
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

# The policy's command. Its last `cat` ends when we close the replies, or when we die. Each FIFO is
# first opened both ways, which does not wait for us should we be dead already.
RELAY = 'exec 3<&0 4<>"$1" 5<>"$2" <"$2" 5>&-; cat <&3 >&4 & exec cat'


class TirasimError(RuntimeError):
    """Tirasim refused the study or an action, or the run failed."""


def _assignments(settings: Mapping[str, object]) -> list[str]:
    def text(value: object) -> str:
        if isinstance(value, str | os.PathLike):
            return str(os.fspath(value))
        return json.dumps(value, ensure_ascii=False, default=os.fspath)

    return [f"--set={key}={text(value)}" for key, value in settings.items()]


class Episode:
    def __init__(
        self, program: str, study: str, settings: Mapping[str, object], metrics: Sequence[str]
    ) -> None:
        stack = ExitStack()
        self.close = weakref.finalize(self, stack.close)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tirasim-")))
        self._database, self._log = folder / "episode.db", folder / "log"
        self._unread = b""

        fifos = folder / "messages", folder / "replies"
        for fifo in fifos:
            os.mkfifo(fifo)
        # Open for both reading and writing, a FIFO neither waits for its other end nor breaks.
        self._messages, self._replies = (
            stack.enter_context(fifo.open("r+b", buffering=0)) for fifo in fifos
        )

        agent = {"model": "external", "command": ["sh", "-c", RELAY, "sh", *fifos]}
        alone = {
            "policies": {"agent": {**agent, "timeout": "365d", "metrics": metrics}},
            **dict.fromkeys(["sweep", "cases", "sample", "expect"]),
        }
        fixed = {"replications": 1, "record": "none", "evaluate.learn": True}
        words = [program, "run", study, "-o", str(self._database), "-j1", "--allow-code"]
        with self._log.open("wb") as log:
            self._process = stack.enter_context(
                subprocess.Popen(
                    [*words, *_assignments(alone), *_assignments({**settings, **fixed})],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,  # readable only once the run is over
                    stderr=log,
                )
            )
        stack.callback(self._process.kill)
        assert self._process.stdout
        self._output = self._process.stdout
        self._ready = select.poll()
        for source in self._messages, self._output:
            self._ready.register(source, select.POLLIN)

    def exchange(self, reply: Mapping[str, object] | None) -> dict[str, Any]:
        """Answers the last message, if there was one, and waits for the next."""
        if reply is not None:
            self._replies.write(json.dumps(reply).encode() + b"\n")
        while b"\n" not in self._unread:
            if self._messages.fileno() not in dict(self._ready.poll()):
                self._wait_for_success()
                raise TirasimError("the run ended without a last observation")
            self._unread += self._messages.read(1 << 16)
        line, self._unread = self._unread.split(b"\n", 1)
        message: dict[str, Any] = json.loads(line)
        return message

    def finish(self) -> dict[str, Any]:
        """After the message that says `done`: lets the run end, and returns its scores."""
        try:
            self._replies.close()
            self._wait_for_success()
            with closing(sqlite3.connect(self._database)) as database:
                database.row_factory = sqlite3.Row
                return dict(database.execute("SELECT * FROM results").fetchone())
        finally:
            self.close()

    def _wait_for_success(self) -> None:
        self._output.read()
        if self._process.wait() != 0:
            said = self._log.read_text(encoding="utf-8", errors="replace").strip()
            raise TirasimError(said or f"tirasim ended with status {self._process.returncode}")
