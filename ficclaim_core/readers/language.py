"""Refuses a text that is clearly not English. Lack of common English words is never enough: a list lacks them too."""

import re

from ficclaim_core.errors import FicClaimError

_ENGLISH = frozenset(
    "the and of to that it with for you he she his her had have not but they this from were be at on said would "
    "there what my him them are is was i".split()
)
# English words that are common in other languages too, and so prove little.
_SHARED = frozenset("to for he her had have be at on my are is was i".split())
_FOREIGN = {
    "French": "le la les de des du et un une est que qui dans pour pas il elle je ne se au avec sur son était avait",
    "Spanish": "el la los las de del y un una es que en por con para su sus se al lo como pero estaba había era",
    "Portuguese": "o os de da dos das e um uma que em não com para seu sua se ao na ela ele mas estava era",
    "Italian": "il la le di del della e un una che non per con si gli lo ma nel era aveva sua suo è",
    "German": "der die das und ein eine ist nicht zu den dem mit sich auf sie er ich es von hatte war im aber",
    "Dutch": "de het een en van dat niet zijn op te hij zij ze ik met voor maar naar haar aan er",
    "a Scandinavian language": "och og att det som en ett på är er inte ikke han hon hun jag jeg med var av af til den",
    "Polish": "się nie na że w z jest jak ale po co tak jego jej był była od przez",
    "Indonesian": "yang dan di ke dari itu ini tidak dengan dia untuk ada saya aku mereka",
    "Latin": "et est non ad cum ut sed quod qui quae esse ex ab sunt quam atque",
}
_WORD = re.compile(r"[^\W\d_]+")
_LAST_LATIN_LETTER = "\u024f"
_SAMPLES, _SAMPLE_LENGTH = 40, 1_000


def check_english(text: str, name: str) -> None:
    if language := _foreign_language(_WORD.findall(_sample(text).lower())):
        raise FicClaimError(
            f"{name}: the text is not English (it looks like {language}), and only English can be checked. "
            "Give an English text, or if this one is, save it as UTF-8."
        )


def _sample(text: str) -> str:
    step = max(_SAMPLE_LENGTH, len(text) // _SAMPLES)
    return "".join(text[start : start + _SAMPLE_LENGTH] for start in range(0, len(text), step))


def _foreign_language(words: list[str]) -> str | None:
    if sum(word in _ENGLISH and word not in _SHARED for word in words) > 0.04 * len(words):
        return None
    letters = "".join(words)
    if len(letters) >= 30 and sum(letter > _LAST_LATIN_LETTER for letter in letters) > 0.7 * len(letters):
        return "a language in another script"
    if len(words) < 15:
        return None
    matches = {
        language: [word for word in words if word in common]
        for language, common in ((language, set(listed.split())) for language, listed in _FOREIGN.items())
    }
    language = max(matches, key=lambda language: len(matches[language]))
    english = sum(word in _ENGLISH for word in words)
    if len(set(matches[language])) >= 5 and len(matches[language]) > max(0.15 * len(words), 2 * english):
        return language
    accented = {word for word in words if not word.isascii()}
    if len(words) >= 50 and len(accented) > 0.25 * len(set(words)) and english < 0.05 * len(words):
        return "another language"
    return None
