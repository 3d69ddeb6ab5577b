"""A loopback server that speaks CoreNLP's protobuf. Its triples are each line's first, second and other words."""

import ast
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlparse

from stanza.protobuf import Document, writeToDelimitedString


def annotate(text):
    document, offset = Document(text=text), 0
    for line in text.split("\n"):
        if len(words := line.rstrip(".").split()) > 2:
            sentence = document.sentence.add(tokenOffsetBegin=0, tokenOffsetEnd=0, characterOffsetBegin=offset)
            # OpenIE gives the short form of a triple beside the long one.
            for target in dict.fromkeys([" ".join(words[2:]), words[-1]]):
                sentence.openieTriple.add(subject=words[0], relation=words[1], object=target, confidence=1)
        offset += len(line.encode("utf-16-le")) // 2 + 1
    return writeToDelimitedString(document).getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(200, b"pong")

    def do_POST(self):
        text = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.received.append(ast.literal_eval(parse_qs(urlparse(self.path).query)["properties"][0]))
        self.reply(*((500, b"java.lang.OutOfMemoryError") if self.server.broken else (200, annotate(text))))

    def reply(self, status, body):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def make_server(port=0):
    server = HTTPServer(("127.0.0.1", port), Handler)
    server.received, server.broken, server.url = [], False, f"http://127.0.0.1:{server.server_port}"
    return server


@contextmanager
def running():
    with make_server() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


if __name__ == "__main__":
    make_server(int(sys.argv[sys.argv.index("-port") + 1])).serve_forever()
