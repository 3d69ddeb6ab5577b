"""Fills a template, and puts the Hub's metadata above it."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

TEMPLATES = Path(__file__).parent / "templates"
_HUB_LICENSES = ("mit", "apache-2.0", "cc0-1.0", "cc-by-4.0", "cc-by-sa-4.0", "cc-by-nc-4.0", "cc-by-sa-3.0")


def render(template: str, metadata: Mapping[str, Any], **values: Any) -> str:
    import yaml
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(TEMPLATES), undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )
    environment.filters |= {"text": _as_text, "count": "{:,}".format, "quoted": json.dumps}
    header = yaml.safe_dump(
        {key: value for key, value in metadata.items() if value}, sort_keys=False, allow_unicode=True
    )
    return f"---\n{header}---\n\n{environment.get_template(template).render(**values)}"


def hub_license(names: Iterable[str]) -> str:
    """The Hub takes one id from a fixed list, and refuses a card with any other."""
    stated = {"-".join(name.lower().split()) for name in names}
    if not stated:
        return "unknown"
    return stated.pop() if len(stated) == 1 and stated <= set(_HUB_LICENSES) else "other"


def license_of_stories(record: Mapping[str, Any]) -> str:
    """`record` has a built dataset's `licensed` and `sources`."""
    return (
        hub_license(name for source in record["sources"] for name in source["licenses"])
        if record["licensed"]
        else "unknown"
    )


def _as_text(value: object) -> str:
    """A user's words, which must not act as Markdown or HTML."""
    return re.sub(r"([\\`*_\[\]<>|&])", r"\\\1", " ".join(str(value).split()))
