"""Setting up a language model. The choice is the one that `plotcheck --setup` saves."""

from contextlib import suppress

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from ficclaim_core.errors import FicClaimError
from ficclaim_core.llm import Price
from plotcheck.app.views.context import current_state
from plotcheck.choice import (
    HOSTED_PROVIDERS,
    Choice,
    Server,
    find_local_servers,
    forget_choice,
    load_choice,
    save_choice,
    try_choice,
)

routes = Blueprint("model", __name__, url_prefix="/model")


@routes.get("")
def page() -> str:
    state, saved = current_state(), None
    with suppress(FicClaimError):
        saved = load_choice()
    return render_template(
        "model.html",
        saved=saved,
        local=[provider for provider, _ in find_local_servers(state.settings.local_providers)],
        hosted=[provider for provider in HOSTED_PROVIDERS if provider.base_url],
        book_id=request.args.get("book", ""),
    )


@routes.post("/models")
def models() -> ResponseReturnValue:
    return {"models": Server(request.form["base_url"].strip(), _key()).models()}


@routes.post("/trial")
def trial() -> ResponseReturnValue:
    form, state = request.form, current_state()
    state.tried = None
    price = Price.parse(form["price"]) if form.get("price") else None
    choice = Choice(form["model"].strip(), form["base_url"].strip(), form.get("window", type=int), price)
    result = try_choice(choice, _key())
    state.tried = result.choice, _key()
    *details, verdict = result.summary
    return {"passed": result.passed, "lines": [verdict, *details]}


@routes.post("/save")
def save() -> ResponseReturnValue:
    state = current_state()
    if state.tried is None:
        raise FicClaimError("Try the model first.")
    (choice, key), state.tried = state.tried, None
    state.checks.keys.clear()
    if not save_choice(choice, key).key_in_keyring and key:
        state.checks.keys[choice.base_url] = key
    return _back()


@routes.post("/forget")
def forget() -> ResponseReturnValue:
    forget_choice()
    current_state().checks.keys.clear()
    return _back()


def _key() -> str | None:
    return request.form.get("key", "").strip() or None


def _back() -> ResponseReturnValue:
    book_id = request.form.get("book")
    return redirect(url_for("checking.start", book_id=book_id, route="model") if book_id else url_for(".page"))
