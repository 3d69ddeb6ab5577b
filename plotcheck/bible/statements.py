"""A fact as a sentence that stands alone, so that a writer can edit it and an engine can read it."""

import re

# The first pattern that matches `attribute=value` words the fact as a story would, which is what engines read best.
_PHRASINGS = (
    (r"eye colou?r=.*", "{entity}'s eyes are {value}"),
    (r"hair colou?r=.*", "{entity}'s hair is {value}"),
    (r"age=[\w-]+", "{entity} is {value} years old"),
    (r"age at the time=.*", "at one time, {entity} was {value}"),
    (r"year of birth=.*", "{entity} was born in {value}"),
    (r"year of death=.*", "{entity} died in {value}"),
    (r"family=(?!an? ).*|looks=(?!an? )(?:[^ ]+ ){2,5}(?:was|were|is|are) .*", "{entity}: {value}"),
    (r"looks=(?:stood|stands|weigh).*|(?:background|habits|events)=.*", "{entity} {value}"),
    (r"involved in=.*", "{value}"),
    (r"look=\w+|(?:description|rough age)=.*", "{entity} is {value}"),
    (r"(?:has|feature|looks|family)=.*", "{entity} has {value}"),
    (r"clothing=[aeiou].*(?:[^s]|ss)", "{entity} wears an {value}"),
    (r"clothing=.*(?:[^s]|ss)", "{entity} wears a {value}"),
    (r"clothing=.*", "{entity} wears {value}"),
    (r"origin=.*", "{entity} is from {value}"),
    (r"(?:scar|birthmark|tattoo|mole)=(?:left |right )?\w+", "{entity} has a {attribute} on the {value}"),
    (r"relation to ([^=]+)=.*", "{entity} is {0}'s {value}"),
    (r"number of (child|grandchild|[^=]+(?=s=))(?:ren|s)=1", "{entity} has one {0}"),
    (r"number of ([^=]+)=.*", "{entity} has {value} {0}"),
    (r"(\w+) mentioned=.*", "{entity} has at least {value} {0}"),
    (r"years (?:older|younger) than [^=]+=.*", "{entity} is {value} {attribute}"),
    # "Tom is dead" would be canon from the first page on.
    (r"death=.*|status=dead", "{entity} dies at some point"),
    (r"=.*", "{entity}: {value}"),
    (r"[^=]* (?:of|in|at|to|by|with|from)=.*", "{entity} is {attribute} {value}"),
    (r"(?:(?:\w+ )?\w+[^siu]s|children)=.*", "{entity}'s {attribute} are {value}"),
    (r".*", "{entity}'s {attribute} is {value}"),
)


def statement(entity: str, attribute: str, value: str, asserted_by: str) -> str:
    attribute = attribute.replace("_", " ")
    match, phrasing = next(
        (match, phrasing)
        for pattern, phrasing in _PHRASINGS
        if (match := re.fullmatch(pattern, f"{attribute}={value}", re.DOTALL))
    )
    claim = phrasing.format(*match.groups(), entity=entity, attribute=attribute, value=value)
    if entity == "Timeline":
        claim = f"{value} is mentioned" if attribute in ("", "date") else f"{attribute}: {value}"
    if asserted_by.casefold() not in ("", "narrator", "the narrator"):
        claim = f"According to {'a speaker' if asserted_by == 'dialogue' else asserted_by}, {claim}"
    claim = " ".join(claim.split())
    return claim[0].upper() + claim[1:] + ("" if claim.endswith((".", "!", "?")) else ".")
