"""A stand-in for the Hugging Face Hub on loopback: enough for the real clients to push, and to load what was pushed.

It keeps each repository's latest files only, and takes every file inline, so Git LFS and Xet are never used.
"""

import base64
import hashlib
import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

from huggingface_hub import RepoCard

TOKEN, USER = "hf_stand_in", "ada"
DISCONNECT = -1
_API = re.compile(r"/api/(model|dataset)s/([^/]+/[^/]+)(?:/([\w-]+)/[^/]+/?(.*))?")
_FILE = re.compile(r"/(datasets/)?([^/]+/[^/]+)/resolve/[^/]+/(.+)")


@dataclass
class Repo:
    files: dict = field(default_factory=dict)
    private: bool = False
    commits: int = 0

    @property
    def sha(self):
        return _oid(repr((self.commits, sorted(self.files))).encode())


class HubServer:
    """`repos` is keyed by type and id. `faults` maps a part of an address to the status that it gets, once."""

    def __init__(self):
        self.repos, self.faults, self.requests = {}, {}, []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.hub = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def environment(self, home):
        """For a process that is to know no other hub, and to start with an empty cache."""
        caches = {name: str(home / name) for name in ("HF_HOME", "HF_HUB_CACHE", "HF_DATASETS_CACHE", "FICCLAIM_CACHE")}
        switches = {"HF_HUB_OFFLINE": "0", "HF_UPDATE_DOWNLOAD_COUNTS": "0"}
        switches |= {"HF_HUB_DISABLE_XET": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
        return {"HF_ENDPOINT": self.url, "HF_TOKEN": TOKEN, **caches, **switches}

    def answer(self, method, path, query, body, signed_in):
        """A status, a body, and perhaps headers."""
        if (method == "POST" or "whoami" in path) and not signed_in:
            return 401, {"error": "Invalid credentials"}
        if path == "/api/whoami-v2":
            return 200, {"name": USER}
        if path == "/api/validate-yaml":
            RepoCard(json.loads(body)["content"])
            return 200, {}
        if path == "/api/repos/create":
            return self._create(json.loads(body))
        if file := _FILE.fullmatch(path):
            key, action, name = ("dataset" if file[1] else "model", file[2]), "resolve", file[3]
        elif api := _API.fullmatch(path):
            key, action, name = (api[1], api[2]), api[3] or "revision", api[4]
        else:
            return 404, {"error": "No such address"}
        repo = self.repos.get(key)
        if repo is None or (repo.private and not signed_in):
            return 404, {"error": "No such repository"}, {"X-Error-Code": "RepoNotFound"}
        if action == "resolve" and name in repo.files:
            return 200, repo.files[name], {"ETag": f'"{_oid(repo.files[name])}"', "X-Repo-Commit": repo.sha}
        if action == "revision":
            siblings = [{"rfilename": name} for name in repo.files]
            return 200, {"id": key[1], "sha": repo.sha, "private": repo.private, "siblings": siblings}
        if action == "tree" and (entries := _tree(repo, name, query.get("recursive") in (["True"], ["true"]))):
            return 200, entries
        if action == "paths-info":
            wanted = parse_qs(body.decode()).get("paths", [])
            return 200, [entry for entry in _tree(repo, "", True) if entry["path"] in wanted]
        if action == "preupload":
            return 200, {"files": [_upload_mode(repo, file["path"]) for file in json.loads(body)["files"]]}
        if action == "commit":
            _commit(repo, map(json.loads, body.splitlines()))
            return 200, {"commitUrl": f"{self._address(*key)}/commit/{repo.sha}", "commitOid": repo.sha}
        return 404, {"error": "No such file"}, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": repo.sha}

    def _create(self, asked):
        key = (asked.get("type", "model"), f"{asked['organization'] or USER}/{asked['name']}")
        if not key[1].startswith(f"{USER}/"):
            return 403, {"error": "You may not create a repository in this namespace"}
        status = 409 if key in self.repos else 200
        self.repos.setdefault(key, Repo({".gitattributes": b""}, asked.get("visibility") == "private"))
        return status, {"url": self._address(*key)}

    def _address(self, kind, repo_id):
        return f"{self.url}/{'datasets/' * (kind == 'dataset')}{repo_id}"


def _oid(content):
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def _upload_mode(repo, name):
    known = {"oid": _oid(repo.files[name])} if name in repo.files else {}
    return {"path": name, "uploadMode": "regular", "shouldIgnore": False, **known}


def _commit(repo, lines):
    for line in lines:
        if line["key"] == "file":
            repo.files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
        elif line["key"] == "deletedFile":
            del repo.files[line["value"]["path"]]
    repo.commits += 1


def _tree(repo, folder, recursive):
    entries = {}
    for name, content in repo.files.items():
        entries[name] = {"type": "file", "path": name, "size": len(content), "oid": _oid(content)}
        if parent := name.rpartition("/")[0]:
            entries[parent] = {"type": "directory", "path": parent, "size": 0, "oid": _oid(parent.encode())}
    prefix = f"{folder}/" if folder else ""
    inside = {name.removeprefix(prefix): entry for name, entry in entries.items() if name.startswith(prefix)}
    return [entry for name, entry in inside.items() if recursive or "/" not in name]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        hub, address = self.server.hub, urlsplit(self.path)
        path, body = unquote(address.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hub.requests.append(f"{self.command} {path}")
        fault = next((hub.faults.pop(part) for part in list(hub.faults) if part in path), None)
        if fault == DISCONNECT:
            return
        signed_in = self.headers.get("Authorization") == f"Bearer {TOKEN}"
        if fault:
            self._send(fault, {"error": "A planned fault"})
        else:
            self._send(*hub.answer(self.command, path, parse_qs(address.query), body, signed_in))

    do_HEAD = do_POST = do_GET

    def _send(self, status, content, headers=None):
        headers = dict(headers or {})
        if not isinstance(content, bytes):
            content, headers["Content-Type"] = json.dumps(content).encode(), "application/json"
        elif asked := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "")):
            status, content = 206, content[int(asked[1]) : int(asked[2] or len(content)) + 1]
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def log_message(self, *_):
        pass
