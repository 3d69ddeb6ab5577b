"""The checks under way. They run one at a time, whether or not a page is open, and go on after a restart."""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ficclaim_core.errors import FicClaimError
from plotcheck.app.library import Library
from plotcheck.app.records import CheckRequest
from plotcheck.app.settings import AppSettings
from plotcheck.app.tasks import check_draft
from plotcheck.app.worker import WorkerProcess
from plotcheck.findings import Finding

CANCELLED = "You cancelled the check. It will go on from where it stopped."
INTERRUPTED = "plotcheck was closed during the check. It will go on from where it stopped, and pay for nothing twice."


@dataclass
class RunningCheck:
    stage: str = "Waiting for another book's check"
    done: int = 0
    total: int | None = None
    began: float = field(default_factory=time.time)
    stage_began: float = 0.0
    seconds_left: float | None = None
    """Of this stage."""
    early: list[Finding] = field(default_factory=list)
    worker: WorkerProcess | None = None
    future: Future | None = None
    is_stopped: bool = False

    def hear(self, kind: str, news: Any) -> None:
        if kind == "findings":
            self.early = list({finding.id: finding for finding in (*self.early, *news)}.values())
            return
        stage, self.done, self.total = news
        if stage != self.stage or not self.done:
            self.stage, self.stage_began = stage, time.monotonic()
        pace = (time.monotonic() - self.stage_began) / self.done if self.done else None
        self.seconds_left = pace * (self.total - self.done) if pace and self.total else None


class CheckQueue:
    def __init__(self, library: Library, settings: AppSettings) -> None:
        self._library, self._settings = library, settings
        self._executor = ThreadPoolExecutor(max_workers=1)
        self._lock = threading.Lock()
        self.running: dict[str, RunningCheck] = {}
        self.keys: dict[str, str] = {}
        """By server, the keys that no keyring would take. They last until the app is closed."""

    def resume(self) -> None:
        """A check that costs money waits for the writer to say so again."""
        for book in self._library.books()[0]:
            if book.latest.state == "checking" and (request := book.latest.request):
                if request.route == "model":
                    self._settle(book.id, INTERRUPTED)
                else:
                    self.start(book.id, request)

    def start(self, book_id: str, request: CheckRequest) -> None:
        with self._lock:
            if book_id not in self.running:
                with self._library.changing(book_id) as book:
                    book.latest.request, book.latest.state = request, "checking"
                check = self.running[book_id] = RunningCheck()
                check.future = self._executor.submit(self._run, book_id, request, check)

    def cancel(self, book_id: str) -> None:
        if self._stop(book_id):
            self._settle(book_id, CANCELLED)

    def close(self) -> None:
        """The books stay marked as being checked."""
        for book_id in reversed([*self.running]):
            self._stop(book_id)
        self._executor.shutdown()

    def _stop(self, book_id: str) -> bool:
        with self._lock:
            if (check := self.running.pop(book_id, None)) is None:
                return False
            check.is_stopped = True
        if check.worker and check.future:
            check.worker.stop()
            wait([check.future])
        return True

    def _run(self, book_id: str, request: CheckRequest, check: RunningCheck) -> None:
        fault = ""
        try:
            with self._lock:
                if check.is_stopped:
                    return
                book, key = self._library.get(book_id), request.choice and self.keys.get(request.choice.base_url)
                check.stage = "Getting ready"
                check.worker = WorkerProcess(book.cache, check_draft, book, request, key, self._settings.choose_engine)
            check.worker.result(check.hear)
        except Exception as error:
            fault = str(error) or repr(error)
        with self._lock, suppress(FicClaimError):
            if not check.is_stopped:
                del self.running[book_id]
                self._settle(book_id, fault)

    def _settle(self, book_id: str, why_stopped: str) -> None:
        with self._library.changing(book_id) as book:
            book.latest.state, book.latest.why_stopped = "stopped" if why_stopped else "checked", why_stopped
