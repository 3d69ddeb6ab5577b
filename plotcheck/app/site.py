"""The web application: its views, whom it answers, and how it tells of errors."""

from importlib.resources import files

from flask import Blueprint, Flask, Response, abort, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from jinja2 import StrictUndefined
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge, SecurityError

from ficclaim_core.errors import FicClaimError
from ficclaim_core.text.document import plain
from plotcheck.app.library import NoSuchBookError
from plotcheck.app.views import books, checking, exports, findings, model, sheet
from plotcheck.app.views.context import AppState, current_state
from plotcheck.app.worklist import NotCheckedError
from plotcheck.reports.html import JINJA_OPTIONS
from plotcheck.reports.wording import counted

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # A deleted book must not live on in the browser's cache.
    "Cache-Control": "no-store",
}


def create_site(state: AppState) -> Flask:
    site = Flask(__package__)
    site.jinja_options = {**JINJA_OPTIONS, "undefined": StrictUndefined}
    site.config.update(
        TRUSTED_HOSTS=["127.0.0.1", "localhost"],
        MAX_CONTENT_LENGTH=state.settings.largest_upload,
        MAX_FORM_PARTS=state.settings.most_files,
        MAX_FORM_MEMORY_SIZE=20_000_000,
    )
    site.extensions["plotcheck"] = state
    site.jinja_env.globals["settings"] = state.settings
    site.add_template_filter(counted)
    site.add_template_filter(plain)
    page = str(files("plotcheck.reports") / "page")
    site.register_blueprint(Blueprint("report", __name__, page, "/report", template_folder=page))
    for views in (books, checking, findings, sheet, exports, model):
        site.register_blueprint(views.routes)
    site.before_request(_refuse_other_sites)
    site.after_request(_add_headers)
    for kind in (FicClaimError, OSError, HTTPException):
        site.register_error_handler(kind, _explain)
    return site


def _refuse_other_sites() -> None:
    """Any page in the writer's browser can send requests to loopback. The browser says whose they are."""
    site, own = request.headers.get("Sec-Fetch-Site", "none"), request.host_url.rstrip("/")
    if site not in ("none", "same-origin") or request.origin not in (None, own):
        abort(403, "plotcheck answers only its own pages. Type its address into the address bar.")


def _add_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _explain(error: Exception) -> ResponseReturnValue:
    if isinstance(error, SecurityError):
        return Response("plotcheck answers only at 127.0.0.1 and localhost.", 400, mimetype="text/plain")
    if isinstance(error, NotCheckedError) and request.method == "GET":
        return redirect(url_for("checking.start", book_id=(request.view_args or {})["book_id"]))
    message, status = str(error), 404 if isinstance(error, NoSuchBookError) else 400
    if isinstance(error, HTTPException):
        message, status = str(error.description), error.code or 500
    if isinstance(error, RequestEntityTooLarge):
        settings = current_state().settings
        limits = f"{settings.largest_upload // 1_000_000} MB or {settings.most_files:,} files"
        message = f"That is more than the limit of {limits}. Leave out pictures and research, or export the text."
    if request.accept_mimetypes.best == "application/json":
        return jsonify(error=message), status
    page = render_template("message.html", title="That did not work", message=message, links_home=True, status=status)
    return page, status
