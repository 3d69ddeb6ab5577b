"""The word lists that several parts share, in lower case."""

import re
import unicodedata
from collections.abc import Iterable

MALE, FEMALE = "male", "female"


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def any_of(choices: Iterable[str]) -> str:
    """A regular expression for any of `choices`, the longest first."""
    return f"(?:{'|'.join(sorted(choices, key=lambda choice: (-len(choice), choice)))})"


def by_gender(male: str, female: str, either: str = "") -> dict[str, str]:
    """Each word's gender, which is empty where the word does not tell."""
    return dict.fromkeys(male.split(), MALE) | dict.fromkeys(female.split(), FEMALE) | dict.fromkeys(either.split(), "")


UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
).split()
TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
# Patterns for the two halves of "twenty-nine".
ANY_TEN, ANY_DIGIT = "|".join(TENS), "|".join(UNITS[1:10])
ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
).split()
ORDINALS += [*(f"twenty-{word}" for word in ORDINALS[:9]), "thirtieth", "thirty-first"]
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
MONTHS = "january february march april may june july august september october november december".split()

# Lemmas, so "not" stands for "n't" too.
NEGATIONS = words("not no never")
NEGATIVES = NEGATIONS | words("nothing nobody none nowhere neither nor hardly barely scarcely")
COLOURS = words(
    "black white grey gray red green blue brown yellow gold golden silver hazel amber blond blonde auburn ginger "
    "purple violet pink orange scarlet crimson maroon navy turquoise teal beige tan khaki olive chestnut sandy"
)
MATERIALS = words(
    "wooden oak pine walnut mahogany teak stone granite slate marble brick concrete iron steel brass copper bronze "
    "pewter tin gold silver ivory glass china porcelain clay leather silk velvet wool woollen woolen cotton linen "
    "tweed denim canvas plastic paper cardboard straw"
)
MAKES = words(
    "audi bentley bmw buick cadillac chevrolet chevy chrysler citroën citroen corolla datsun dodge ferrari fiat fiesta "
    "ford hilux honda hyundai jaguar jeep kenworth kia lexus mazda mercedes nissan oldsmobile peterbilt peugeot "
    "pontiac porsche prius renault saab skoda subaru suzuki tesla toyota vauxhall volkswagen volvo"
)
KIN = by_gender(
    "father dad daddy papa son brother husband uncle nephew grandfather grandpa grandad granddad grandson stepfather "
    "stepson stepbrother half-brother father-in-law son-in-law brother-in-law godfather godson great-uncle fiancé "
    "boyfriend ex-husband",
    "mother mom mum mam mama daughter sister wife aunt niece grandmother grandma granny gran granddaughter stepmother "
    "stepdaughter stepsister half-sister mother-in-law daughter-in-law sister-in-law godmother goddaughter great-aunt "
    "fiancée girlfriend ex-wife widow",
    "cousin twin",
)
OCCUPATIONS = words(
    "accountant actor agent architect artist assistant auctioneer author baker banker barber barista barman barrister "
    "bartender blacksmith bookkeeper builder butcher captain caretaker carpenter cashier chef chemist clerk coach "
    "colonel commander conductor constable cook coroner corporal curator dancer dentist deputy detective director "
    "doctor driver editor electrician engineer farmer firefighter florist gardener grocer guide historian innkeeper "
    "inspector janitor journalist judge keeper lawyer lecturer librarian lieutenant magistrate manager mason mayor "
    "mechanic medic merchant midwife miller miner minister musician navigator nurse officer painter paramedic pastor "
    "pharmacist photographer physician pianist pilot plumber poet porter potter principal professor programmer "
    "receptionist rector reporter sailor scientist secretary sergeant shepherd sheriff shopkeeper singer skipper smith "
    "soldier solicitor steward surgeon surveyor tailor teacher technician therapist tutor undertaker vet vicar warden "
    "weaver welder writer"
)
SPEECH_VERBS = words(
    "say ask reply answer cry shout whisper mutter murmur yell scream exclaim call add continue begin respond "
    "declare remark observe explain snap growl sigh laugh chuckle gasp stammer repeat insist demand announce "
    "think tell mumble hiss roar interrupt inquire return retort admit agree offer groan grumble plead warn"
)

_VALUES = {word: value for value, word in enumerate(UNITS)} | {word: 10 * n for n, word in enumerate(TENS, 2)}


def spelled_value(text: str) -> int:
    """42 for "Forty-two" or "forty two"."""
    return sum(_VALUES.get(word, 0) for word in re.split("[- ]", text.lower()))


def unaccented(word: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter))
