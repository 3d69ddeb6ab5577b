"""A script for `LLMServer` that answers plotcheck by rule. It knows only eye colours, deaths and nicknames."""

import json
import random
import re
from itertools import combinations

from plotcheck.llm.confirming import control_pairs, pair_request
from plotcheck.llm.prompting import instructions

STAGES = ("read", "compare", "examine", "confirm")
_EYES = re.compile(r"([A-Z]\w+(?: [A-Z]\w+)?)'s eyes were (\w+)")
_FACTS = (
    (_EYES, "eye colour"),
    (re.compile(r"(\w+) (died) in"), "death"),
    (re.compile(r"(\w+) (danced) at"), "scene"),
    (re.compile(r"(\w+) carried (parcel \d+)"), None),
    (re.compile(r"(\w+ \w+) was known as (\w+)"), "alias"),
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
    """A keyword replaces the answer at that stage."""

    def __init__(self, **answers):
        self.answers = answers

    def __call__(self, request):
        stage = stage_of(request)
        answer = self.answers.get(stage)
        answer = answer(request) if callable(answer) else answer
        answer = getattr(self, stage)(request) if answer is None else answer
        return json.dumps(answer) if isinstance(answer, dict) else answer

    def read(self, request):
        lines = lines_of(request).items()
        notes = [
            f"{line}|{found[1]}|{attribute or f'load {found[2][-2:]}'}|{found[2]}"
            for line, text in lines
            for pattern, attribute in _FACTS
            if (found := pattern.search(text))
        ]
        eyes = [(line, found) for line, text in lines if (found := _EYES.search(text))]
        suspects = [
            {"why": "eyes", "values": [later[1][2], earlier[1][2]], "quotes": [_quote(*later), _quote(*earlier)]}
            for earlier, later in combinations(eyes, 2)
            if earlier[1][1] == later[1][1] and earlier[1][2] != later[1][2]
        ]
        return {"notes": notes, "suspects": suspects}

    def compare(self, request):
        notes = []
        for heading, body in re.findall(r"^# (.*)\n((?:\[.*\n)*)", request.last, re.MULTILINE):
            for number, name, attribute, value in re.findall(r"\[(\d+)\] (?:([^,\n]+), )?([^:\n]+): (.*)", body):
                if not attribute.startswith("load"):
                    notes.append((int(number), name if heading == "By attribute" else heading, attribute, value))
        return {
            "suspects": [
                {"why": earlier[2], "values": [later[3], earlier[3]], "notes": [later[0], earlier[0]]}
                for earlier, later in combinations(sorted(set(notes)), 2)
                if earlier[1] == later[1]
                and earlier[3] != later[3]
                and (earlier[2], later[2]) in (("eye colour", "eye colour"), ("death", "scene"))
            ]
        }

    def examine(self, request, verdict="error", **changes):
        """`changes` are made to each finding."""
        lines, verdicts = lines_of(request), []
        for number, places in re.findall(r"^(\d+)\. (\[.*?\]):", request.last, re.MULTILINE):
            *evidence, passage = map(int, re.findall(r"\d+", places))
            wrong, right = (_EYES.search(lines[line]) for line in (passage, evidence[0]))
            finding = {"passage": passage, "evidence": evidence, "confidence": 0.9, "explanation": "They differ."}
            finding |= {"kind": "appearance", "wrong": wrong[2], "right": right[2]} if wrong and right else {}
            said = "explained" if "tinted lenses" in request.last else verdict
            verdicts.append({"suspicion": int(number), "verdict": said, "finding": finding | changes})
        return {"verdicts": verdicts}

    def confirm(self, request):
        """It knows the control pairs by heart."""
        slips = [pair_request(*pair)[1]["content"] for pair in control_pairs()[:20]]
        return {"a": "", "b": "", "same": "eyes were perhaps [brown]" in request.last or request.last in slips}


def _quote(line, found):
    return {"line": line, "words": found[0]}
