"""Measure the default corrector on refuted FEVER claims with given evidence, and have a large model read its work."""

from dataclasses import replace
from typing import Any

from benchmarks.claims.common import correction_rows, large_model, parser_for
from benchmarks.claims.data import claims_file
from benchmarks.record import record
from evigenerate.config import CheckerConfig
from evigenerate.correction.correctors import T5Corrector
from evigenerate.data.claims import REFUTES, Claim, read_labelled_claims
from evigenerate.text import readable
from train_scripts.claims.data import sample

CLAIMS_READ = 100


def question(claim: Claim, correction: str) -> str:
    return (
        f"Evidence: {' '.join(map(readable, claim.evidence or ()))}\nFalse claim: {claim.text}\n"
        f"Proposed correction: {correction}\n\nIs the correction right: grammatical, supported by the evidence, and "
        "still about what the claim was about? A pronoun in the evidence may stand for the claim's subject. "
        "Reply YES or NO."
    )


def reading(pairs: list[tuple[Claim, str | None]], url: str) -> dict[str, Any]:
    offered = [(claim, correction) for claim, correction in pairs if correction and correction != claim.text]
    replies = large_model(url).chat([question(*pair) for pair in offered], max_tokens=8)
    accepted = sum(reply.text.upper().startswith("YES") for reply in replies)
    return {"refuted claims": len(pairs), "corrections offered": len(offered), "accepted as right": accepted}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--url", help="a server whose model `large` reads the first hundred corrections")
    parser.add_argument("--claims", type=int, default=300, help="of the 1,000 refuted (default: %(default)s)")
    arguments = parser.parse_args()
    everything = read_labelled_claims(claims_file(arguments.data, "fever_test"), "evidence")
    claims = sample([claim for claim in everything if claim.label == REFUTES], arguments.claims)
    corrector = T5Corrector()
    checker = replace(CheckerConfig(corrector=corrector).build(), explain=False)
    first = corrector.propose([(claim.text, claim.evidence or ()) for claim in claims])
    default = [result.correction for result in checker.check(claims)]
    outputs: dict[str, list[str | None]] = {
        "`evigenerate check`": default,
        "`evigenerate check --binary`": [result.correction for result in replace(checker, binary=True).check(claims)],
        "the corrector's first rewrite, not verified": [next(iter(rewrites), None) for rewrites in first],
    }
    tables = {"scores": correction_rows(claims, outputs)}
    command = f"python -m benchmarks.claims.correct --claims {arguments.claims}"
    if arguments.url:
        tables["reading"] = [reading(list(zip(claims, default, strict=True))[:CLAIMS_READ], arguments.url)]
    record("evigenerate_correct", command + " --url URL" * bool(arguments.url), tables)


if __name__ == "__main__":
    main()
