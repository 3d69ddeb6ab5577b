"""Replies in JSON: the schema that holds a server to their form, and the check of what comes back."""

import json
import re
from collections.abc import Iterator
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

_NOT_FOR_SERVERS = ("title", "description", "default")


class Structured(BaseModel):
    """Subclass it, and pass the class to `LLM.chat` as `schema`."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @classmethod
    def parse(cls, text: str) -> Self:
        """The last JSON object of this form in `text`: a model that is not held to the schema adds fences and chatter.

        Raises `ValueError`, in words for the model, if there is none.
        """
        objects = [each for each in json_objects(text) if not each.keys().isdisjoint(cls.model_fields)]
        if not objects:
            raise ValueError(f'it must be a valid JSON object with "{next(iter(cls.model_fields))}"')
        try:
            return cls.model_validate(objects[-1])
        except ValidationError as error:
            fault = error.errors()[0]
            raise ValueError(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None

    @classmethod
    def response_format(cls) -> dict[str, Any]:
        schema = _strict(cls.model_json_schema())
        return {"type": "json_schema", "json_schema": {"name": cls.__name__, "strict": True, "schema": schema}}


def json_objects(text: str) -> Iterator[dict[str, Any]]:
    """The whole JSON objects in `text`, in order. Of one that is broken or cut off, the whole ones inside it."""
    decoder, end = json.JSONDecoder(strict=False), 0
    # Outside strings, drop the comma that models leave before a closing bracket.
    text = re.sub(r'("(?:[^"\\\n]|\\.)*+")|,(?=\s*[\]}])', lambda match: match[1] or "", text)
    for opening in re.finditer(r'\{\s*"', text):
        if opening.start() >= end:
            try:
                value, end = decoder.raw_decode(text, opening.start())
            except (ValueError, RecursionError):
                continue
            yield value


def _strict(schema: Any) -> Any:
    """In the form that OpenAI's strict mode asks for: every field required, and no others allowed."""
    if isinstance(schema, list):
        return [_strict(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    kept = {
        key: {name: _strict(each) for name, each in value.items()} if key in ("properties", "$defs") else _strict(value)
        for key, value in schema.items()
        if key not in _NOT_FOR_SERVERS
    }
    return (
        kept | {"required": list(kept["properties"]), "additionalProperties": False} if "properties" in kept else kept
    )
