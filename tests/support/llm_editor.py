"""A script for `LLMServer` that answers plotcheck by rule. It knows only eye colours, deaths and nicknames."""

import json
import random
import re
from itertools import combinations

from plotcheck.llm.prompting import instructions

STAGES = ("whole", "chunk", "cast", "compare", "examine")
_EYES = re.compile(r"([A-Z]\w+(?: [A-Z]\w+)?)'s eyes were (\w+)")
_FACTS = (
    (_EYES, "appearance", "eye colour"),
    (re.compile(r"(\w+) (died) in"), "presence", "death"),
    (re.compile(r"(\w+) (danced) at"), "presence", "scene"),
    (re.compile(r"(\w+) carried (parcel \d+)"), "object", None),
)


def filler(paragraphs, seed=0, people=("Tom", "Ida", "Joe", "Una")):
    """Paragraphs of about 70 tokens, all different, with one harmless fact in each."""
    chance = random.Random(seed)
    words = "river meadow lantern harvest window orchard kettle bridge pasture chimney garden barrow".split()

    def sentence():
        return "The {} stood near the {} and the {} all that day.".format(*chance.sample(words, 3))

    return [
        f"{sentence()} {chance.choice(people)} carried parcel {seed}{number:04}. {sentence()} {sentence()}"
        for number in range(paragraphs)
    ]


def stage_of(request):
    return next(stage for stage in STAGES if request.messages[0]["content"] == instructions(stage))


def lines_of(request, tag="manuscript"):
    text = re.search(f"<{tag}>\n(.*)\n</{tag}>", request.last, re.DOTALL)[1]
    return {int(number): words.strip() for number, words in re.findall(r"\[(\d+)\] ([^\[\n]*)", text)}


class Editor:
    """`same` lists the names that it takes for one person. A keyword replaces the answer at that stage."""

    def __init__(self, same=(), **answers):
        self.same, self.answers = same, answers

    def __call__(self, request):
        stage = stage_of(request)
        answer = self.answers.get(stage)
        answer = answer(request) if callable(answer) else answer
        answer = getattr(self, stage)(request) if answer is None else answer
        return json.dumps(answer) if isinstance(answer, dict) else answer

    def whole(self, request):
        eyes = [(line, found) for line, text in lines_of(request).items() if (found := _EYES.search(text))]
        return {
            "contradictions": [
                {"why": "eye colour", "passage": _quote(*later), "evidence": [_quote(*earlier)]}
                for earlier, later in combinations(eyes, 2)
                if earlier[1][1] == later[1][1] and earlier[1][2] != later[1][2]
            ]
        }

    def chunk(self, request):
        facts = [
            [line, found[0], found[1], kind, attribute or f"load {found[2][-2:]}", found[2], "narrator"]
            for line, text in lines_of(request).items()
            for pattern, kind, attribute in _FACTS
            if (found := pattern.search(text))
        ]
        nicknames = dict(re.findall(r"(\w+ \w+) was known as (\w+)", request.last))
        names = dict.fromkeys([*(fact[2] for fact in facts), *nicknames])
        cast = [[name, "character", "a villager", [nicknames[name]] if name in nicknames else []] for name in names]
        return {"facts": facts, "cast": cast, **self.whole(request)}

    def cast(self, request):
        numbers = {text.split(":")[0]: number for number, text in lines_of(request, "notes").items()}
        return {"same": [[numbers[name] for name in self.same if name in numbers]]}

    def compare(self, request):
        notes = []
        for heading, body in re.findall(r"^# (.*)\n((?:\[.*\n)*)", request.last, re.MULTILINE):
            for number, name, attribute, value in re.findall(r"\[(\d+)\] (?:([^,\n]+), )?([^:\n]+): (.*)", body):
                if not attribute.startswith("load"):
                    notes.append((int(number), name or heading.split(" (")[0], attribute, value))
        return {
            "contradictions": [
                {"why": earlier[2], "notes": [later[0], earlier[0]]}
                for earlier, later in combinations(sorted(set(notes)), 2)
                if earlier[1] == later[1]
                and earlier[3] != later[3]
                and (earlier[2], later[2]) in (("eye colour", "eye colour"), ("death", "scene"))
            ]
        }

    def examine(self, request):
        if "tinted lenses" in request.last:
            return {"verdict": "explained"}
        *evidence, passage = (quotes := lines_of(request, "suspicion"))
        eyes = _EYES.search(quotes[evidence[0]])
        fix = re.sub(r"eyes were \w+", f"eyes were {eyes[2]}", quotes[passage]) if eyes else None
        verdict = {"verdict": "error", "confidence": 0.9, "kind": "appearance" if eyes else "presence"}
        return verdict | {"passage": passage, "evidence": evidence, "explanation": "They differ.", "fix": fix}


def _quote(line, found):
    return {"line": line, "quote": found[0]}
