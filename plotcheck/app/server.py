"""Serving the app on loopback, once for each folder of books."""

import _thread
import logging
import signal
import socket
import threading
import webbrowser
from contextlib import ExitStack, suppress

from filelock import FileLock, Timeout
from waitress import create_server

from ficclaim_core.errors import FicClaimError
from ficclaim_core.storage.files import read_text, write_text
from plotcheck.app.settings import AppSettings
from plotcheck.app.site import create_site
from plotcheck.app.views.context import AppState

HOST = "127.0.0.1"
USUAL_PORT = 8754


def serve(port: int | None = None, open_browser: bool = True, settings: AppSettings | None = None) -> None:
    """Run the app until Ctrl-C or its Quit button. If it is running already, only open its page.

    Args:
        port: By default the usual one, or any free one if that is taken.
        open_browser: Whether to open the page, beside printing its address.
        settings: Where the books are kept, and what checks them.
    """
    settings = settings or AppSettings()
    settings.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    address_file = settings.folder / "address.txt"
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(settings.folder / "app.lock", blocking=False))
        except Timeout:
            address = read_text(address_file)
            print(f"plotcheck is already running at {address}", flush=True)
            if open_browser:
                webbrowser.open(address)
            return
        listener = stack.enter_context(_listen(port))
        address = f"http://{HOST}:{listener.getsockname()[1]}/"
        write_text(address_file, address)
        # The answer to the Quit button needs a moment to leave.
        state = AppState(settings, quit=lambda: threading.Timer(0.3, _thread.interrupt_main).start())
        stack.callback(state.checks.close)
        # A page asks for its files all at once, which is no overload.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        limit = 2 * settings.largest_upload
        server = create_server(create_site(state), sockets=[listener], threads=8, max_request_body_size=limit)
        for number in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, number, signal.signal(number, signal.default_int_handler))
        state.checks.resume()
        print(f"plotcheck is at {address} (Ctrl-C stops it)", flush=True)
        if open_browser:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        with suppress(KeyboardInterrupt):
            server.run()


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server((HOST, USUAL_PORT if port is None else port))
    except (OSError, OverflowError):
        if port is None:
            return _listen(0)
        raise FicClaimError(f"Port {port} is taken or not allowed. Give another --port, or leave it out.") from None
