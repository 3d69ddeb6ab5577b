"""The disk cache: finished work survives a kill, and several runs may share it."""

import hashlib
import json
import logging
import os
import sqlite3
import threading
import zlib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

logger = logging.getLogger(__name__)


KEYS_PER_QUERY = 500
LOCK_WAIT_SECONDS = 60
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def cache_folder() -> Path:
    """`$FICCLAIM_CACHE`, or the system's usual place."""
    return Path(os.environ.get("FICCLAIM_CACHE") or user_cache_path("ficclaim", appauthor=False))


def cache_key(*parts: Any) -> str:
    """A key that covers everything that the value depends on: text, model, prompt and settings."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


class DiskCache:
    """Bytes by key. A damaged entry is a miss, and a cache that cannot be written only costs time."""

    def __init__(self, name: str) -> None:
        self._path = cache_folder() / f"{name}.sqlite"
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._warned = False

    def __getstate__(self) -> dict[str, Any]:
        """Worker processes open their own connection."""
        return {"_path": self._path}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _lock=threading.Lock(), _connection=None, _warned=False)

    def get_many(self, keys: Iterable[str]) -> dict[str, bytes]:
        wanted, found = list(keys), {}
        with self._lock:
            try:
                for first in range(0, len(wanted), KEYS_PER_QUERY):
                    some = wanted[first : first + KEYS_PER_QUERY]
                    query = f"SELECT key, value, checksum FROM entries WHERE key IN ({','.join('?' * len(some))})"
                    for key, value, checksum in self._open().execute(query, some):
                        if isinstance(value, bytes) and zlib.crc32(value) == checksum:
                            found[key] = value
            except (sqlite3.Error, OSError) as error:
                self._carry_on(error)
        return found

    def put_many(self, entries: Mapping[str, bytes]) -> None:
        rows = [(key, value, zlib.crc32(value)) for key, value in entries.items()]
        with self._lock:
            try:
                with self._open() as connection:
                    connection.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)
            except (sqlite3.Error, OSError) as error:
                self._carry_on(error)

    def get_json(self, key: str) -> Any:
        """The stored value, or None."""
        value = self.get_many([key]).get(key)
        return None if value is None else json.loads(value)

    def put_json(self, key: str, value: Any) -> None:
        self.put_many({key: json.dumps(value).encode()})

    def _open(self) -> sqlite3.Connection:
        if self._connection is None:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._connection = sqlite3.connect(self._path, timeout=LOCK_WAIT_SECONDS, check_same_thread=False)
            self._connection.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, value, checksum)")
        return self._connection

    def _carry_on(self, error: Exception) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGED:
            # Another run may have set it aside first or, on Windows, may still have it open.
            with suppress(OSError):
                self._path.replace(self._path.with_suffix(".damaged"))
                logger.warning(f"The cache {self._path} was damaged, so a new one was started.")
                return
        if not self._warned:
            logger.warning(
                f"The cache {self._path} is unusable ({error}). Free some space or set FICCLAIM_CACHE. Going on."
            )
            self._warned = True
