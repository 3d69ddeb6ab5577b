"""A scriptable OpenAI-compatible server on loopback.

    with LLMServer(lambda request: request.last.upper()) as server:
        open_llm("mock", server.url).chat(["hello"])

The script is a function of the `Received` request, one fixed answer, or a list of answers to give in turn, of which
the last repeats. An answer is the reply's text, or a `Response` from one of the helpers below.
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Received:
    body: dict
    headers: dict

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def last(self):
        return self.messages[-1]["content"]

    @property
    def text(self):
        """Every message, joined."""
        return "\n\n".join(message["content"] for message in self.messages)


@dataclass
class Response:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


HANG = Response(None, status=0)
"""No answer until the server closes."""
DISCONNECT = Response(None, status=-1)


def completion(text, finish_reason="stop", prompt_tokens=None, refusal=None, completion_tokens=1, **more):
    message = {"role": "assistant", "content": text, "refusal": refusal, **more}
    body = {"object": "chat.completion", "choices": [{"index": 0, "finish_reason": finish_reason, "message": message}]}
    if prompt_tokens is not None:
        body["usage"] = {"prompt_tokens": prompt_tokens, "completion_tokens": completion_tokens}
    return Response(body)


def cut_off(text):
    return completion(text, finish_reason="length")


def refusal(text="I can't help with that."):
    return completion(None, refusal=text)


def http_error(status, message="It went wrong.", code=None):
    """It asks for no pause, so retries do not slow a test."""
    return Response({"error": {"message": message, "code": code}}, status, {"Retry-After": "0"})


def overflow():
    return http_error(400, "This model's maximum context length is 4096 tokens.", "context_length_exceeded")


class LLMServer:
    """`url` is its base URL, `requests` is what it has been asked, and `script` may be replaced while it runs.

    `pages` holds its answers to GET by path, each a JSON value or a `Response`.
    """

    def __init__(self, script="OK", pages=None):
        self.script, self.pages = script, pages or {}
        self.requests = []
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._http = _Server(("127.0.0.1", 0), _Handler)
        self._http.mock = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def answer(self, request):
        with self._lock:
            turn = len(self.requests)
            self.requests.append(request)
        answer = self.script[min(turn, len(self.script) - 1)] if isinstance(self.script, list) else self.script
        answer = answer(request) if callable(answer) else answer
        if answer is HANG:
            self._closing.wait()
        return completion(answer) if isinstance(answer, str) else answer


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path == "/v1/chat/completions":
            response = self.server.mock.answer(Received(body, {k.lower(): v for k, v in self.headers.items()}))
        else:
            response = http_error(404, "Not Found")
        self._send(response)

    def do_GET(self):
        page = self.server.mock.pages.get(self.path, http_error(404, "Not Found"))
        self._send(page if isinstance(page, Response) else Response(page))

    def _send(self, response):
        if response.status <= 0:
            return
        is_page = isinstance(response.body, str)
        data = (response.body if is_page else json.dumps(response.body)).encode()
        headers = {"Content-Type": "text/html" if is_page else "application/json", "Content-Length": str(len(data))}
        with suppress(ConnectionError):
            self.send_response(response.status)
            for name, value in (headers | response.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass
