"""Made-up stories that are long enough for the builder and share no four words in a row by design."""

import json
import random

NOUNS = "lantern basket letter ladder kettle saddle barrel bucket hammer blanket anchor wagon mirror candle".split()
PLACES = "cellar orchard harbour stable chapel market meadow attic garden kitchen village forest tower mill".split()
VERBS = "carried dropped mended painted cleaned lifted pushed dragged washed borrowed".split()


def story(seed, sentences=30):
    rng = random.Random(seed)

    def name():
        return "".join(rng.choice("bdklmnrst") + rng.choice("aeiou") for _ in range(3)).title()

    return " ".join(
        f"{name()} {rng.choice(VERBS)} {name()}'s {rng.choice(NOUNS)} to {name()}'s {rng.choice(PLACES)}."
        for _ in range(sentences)
    )


def write_json_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return str(path)
