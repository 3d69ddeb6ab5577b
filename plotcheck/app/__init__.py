"""`plotcheck --app`: the command's work in a browser, served from this machine to this machine."""

from plotcheck.app.server import serve
from plotcheck.app.settings import AppSettings

__all__ = ["AppSettings", "serve"]
