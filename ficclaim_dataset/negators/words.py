"""The word lists and verb forms that the rule negators share."""

from functools import lru_cache

from ficclaim_core.text.lexicon import words


def _opposites(text: str) -> dict[str, str]:
    """`a/b` works both ways, and `a>b` one way only."""
    table: dict[str, str] = {}
    for pair in text.split():
        first, second = pair.replace(">", "/").split("/")
        table.setdefault(first, second)
        if "/" in pair:
            table.setdefault(second, first)
    return table


ADJECTIVE_ANTONYMS = _opposites(
    "alive/dead asleep/awake happy/unhappy sad>happy rich/poor empty/full hot/cold warm>cold wet/dry young/old "
    "tall>short big/small large>small huge>tiny enormous>tiny tiny>huge strong/weak heavy>light easy/difficult "
    "true/false possible/impossible safe/unsafe dangerous>safe clean/dirty guilty/innocent beautiful/ugly "
    "quiet/noisy silent>noisy loud>quiet brave/cowardly calm/agitated nervous>calm angry>calm furious>calm "
    "drunk/sober sick>healthy ill>healthy lucky/unlucky visible/invisible familiar/unfamiliar fair/unfair "
    "comfortable/uncomfortable pleasant/unpleasant useful/useless important/unimportant necessary/unnecessary "
    "cheap/expensive thick/thin wide/narrow deep/shallow rough/smooth slow/fast early/late absent>present "
    "polite/rude cruel>kind stupid/clever wise/foolish honest/dishonest real>imaginary normal/abnormal "
    "perfect>flawed terrible/wonderful awful>wonderful good/bad wrong>right correct/incorrect locked/unlocked "
    "open>shut dark>bright simple>complicated strange>ordinary different>identical common/rare"
)
# Either verb of a pair takes the same objects, so one can stand for the other.
VERB_ANTONYMS = _opposites(
    "love/hate adore>hate like>dislike dislike>like open/close shut>open win>lose remember/forget accept/reject "
    "lock/unlock raise/lower trust/distrust obey/disobey tighten/loosen increase/decrease appear/disappear "
    "vanish>appear smile/frown agree/disagree widen/narrow brighten/darken praise/criticize"
)
# The paper's discarded negator swapped verbs with no care for what follows them.
LOOSE_VERB_ANTONYMS = (
    _opposites(
        "come/go give/take buy/sell push/pull start/stop begin/end rise/fall sit/stand live/die laugh/cry find/lose "
        "arrive/leave enter>exit ask/answer send/receive show/hide make/unmake know/ignore wake/sleep walk/ride "
        "whisper/shout teach/learn lend/borrow hit/miss pass/fail succeed>fail admit/deny attack/defend hold>release "
        "build/destroy catch>drop lead/follow believe/disbelieve continue/discontinue move/stay break/repair "
        "allow/forbid add/subtract be/differ have/lack keep>lose"
    )
    | VERB_ANTONYMS
)

SUBORDINATORS = words(
    "when whenever if unless although though because while whilst whereas whether until till as since once "
    "which who whom whose where wherever what whatever whoever how why lest than"
)


@lru_cache(maxsize=50_000)
def verb_forms(lemma: str) -> dict[str, tuple[str, ...]]:
    """The spellings of a verb by Penn tag, or nothing if the dictionary lacks it."""
    from lemminflect import getAllInflections

    forms = dict(getAllInflections(lemma, upos="VERB"))
    if "VBD" in forms:
        forms.setdefault("VBN", forms["VBD"])
    return forms


@lru_cache(maxsize=50_000)
def verb_lemma(word: str, tag: str) -> str | None:
    """The verb of which `word` is the form `tag`, if there is one."""
    from lemminflect import getAllLemmas

    word = word.lower()
    if word == "lay" and tag == "VBD":
        return "lie"
    lemmas = getAllLemmas(word, upos="VERB").get("VERB", ())
    return next((lemma for lemma in lemmas if word in verb_forms(lemma).get(tag, ())), None)


# What is left of "can't", "won't" and "shan't" without the "n't", and the word that it stands for.
FULL_FORMS = {"ca": "can", "wo": "will", "sha": "shall"}


def inflect(lemma: str, tag: str) -> str | None:
    return lemma if tag in ("VB", "VBP") else next(iter(verb_forms(lemma).get(tag, ())), None)


def cased_like(model: str, text: str) -> str:
    """`text`, in capitals or with a capital if `model` has them."""
    if model.isupper() and len(model) > 1:
        return text.upper()
    return text[:1].upper() + text[1:] if model[:1].isupper() else text
