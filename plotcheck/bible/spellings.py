"""Words that a story spells or hyphenates in two ways."""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import pairwise

from ficclaim_core.text.lexicon import unaccented, words
from ficclaim_core.text.story import Story
from plotcheck.bible.model import Spelling

# British to American, on a word without hyphens.
_AMERICAN = [
    (re.compile(british), american)
    for british, american in (
        (r"(?<=\w{3})(?<!det)(?<!dev)(?<!cont)our(?=(?:s|ed|ing|able|ite|ites|ful|less|hood|ers?|ly)?$)", "or"),
        (r"(?<=\w{4})([iy])s(?=(?:e|es|ed|ing|ation|ations)$)", r"\1z"),
        (r"(?<=\w{2}[tb])(?<!timb)re(?=s?$)", "er"),
        (r"(?<=\w{3}[ea])ll(?=(?:ed|ing|ers?|ors?|ous)$)", "l"),
        (r"(?<=^def|^off|^lic)ence|(?<=^pret)ence", "ense"),
        (r"(?:(?<=^toward)|(?<=^afterward))s$", ""),
    )
]
_VARIANTS = dict(
    pair.split("/")
    for pair in (
        "grey/gray greyish/grayish greying/graying moustache/mustache pyjamas/pajamas plough/plow jewellery/jewelry "
        "sceptical/skeptical cosy/cozy mould/mold mouldy/moldy smoulder/smolder "
        "smouldering/smoldering aluminium/aluminum "
        "aeroplane/airplane judgement/judgment ageing/aging axe/ax doughnut/donut whiskey/whisky woollen/woolen "
        "catalogue/catalog dialogue/dialog manoeuvre/maneuver sulphur/sulfur "
        "gaol/jail learnt/learned dreamt/dreamed spelt/spelled leapt/leaped amongst/among ok/okay "
        "adviser/advisor enquire/inquire enquired/inquired enquiry/inquiry odour/odor"
    ).split()
)
# Other words that these rules would take for variants.
_DISTINCT = words("resign recover resent resort recreation reform expose resume rose lame")


def find_spellings(story: Story) -> list[list[Spelling]]:
    """Each word's spellings, the commonest first. Names are left to the list of names."""
    found: dict[str, dict[str, Spelling]] = defaultdict(dict)
    open_compounds: dict[str, dict[str, Spelling]] = defaultdict(dict)
    for sentence, tokens, mentions in zip(story, story.tokens, story.cast.mentions, strict=True):
        named = {place for mention in mentions if mention.is_name for place in range(mention.first, mention.last)}
        plain = [token for place, token in enumerate(tokens) if place not in named and token.text[0].isalpha()]
        for word in (token.text.lower() for token in plain):
            found[_common_form(word)].setdefault(word, Spelling(word, 0, sentence.span)).count += 1
        for one, other in pairwise(plain):
            # "Any one" and "in to" are no ways of writing "anyone" and "into", so only nouns are joined.
            are_nouns = one.tag == "NN" and other.tag in ("NN", "NNS")
            if are_nouns and one.end + 1 == other.start and min(len(one.text), len(other.text)) > 2:
                phrase = f"{one.text} {other.text}".lower()
                open_compounds[_common_form(phrase)].setdefault(phrase, Spelling(phrase, 0, sentence.span)).count += 1
    groups = []
    for form, spellings in found.items():
        # "A kitchen-table chat" at the kitchen table is grammar, so an open compound counts only beside a closed one.
        variants = spellings | (open_compounds.get(form, {}) if any("-" not in word for word in spellings) else {})
        if len(variants) > 1 and _DISTINCT.isdisjoint(variants):
            groups.append(sorted(variants.values(), key=lambda spelling: -spelling.count))
    return sorted(groups, key=lambda group: group[0].word)


@lru_cache(maxsize=100_000)
def _common_form(word: str) -> str:
    parts = []
    for part in re.split("[- ]", word):
        part = _VARIANTS.get(part, part)
        for british, american in _AMERICAN:
            part = british.sub(american, part)
        parts.append(part)
    return unaccented("".join(parts))
