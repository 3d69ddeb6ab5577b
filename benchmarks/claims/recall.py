"""Calibrate the default local LLM on training claims, then measure its verdicts with no evidence given."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from statistics import fmean

from benchmarks.claims.common import balanced, interval, parser_for
from benchmarks.claims.data import claims_file
from benchmarks.inputs import OWN_CASES
from benchmarks.record import Rows, record
from evigenerate.config import DEFAULT_LLM
from evigenerate.data.claims import LABELS, REFUTES, SUPPORTS, UNCERTAIN, balanced_sample, read_labelled_claims
from evigenerate.verification.recall import RecallVerifier
from evigenerate.verification.verdicts import SHIPPED_CALIBRATIONS, Calibration, decide
from ficclaim_core.llm.local import LocalLLM
from ficclaim_core.llm.options import LOCAL_BATCH_SIZE
from ficclaim_core.storage.files import read_json, write_json

THRESHOLDS = (0.7, 0.725, 0.75, 0.775, 0.8, 0.825, 0.85)
LEAST_ACCURACY = 0.85
SETS = {"CREAK": "creak_sample", "FEVER test": "fever_test"}


def fit(*sets: list[tuple[float, str | None]]) -> Calibration:
    """From log odds and labels: a logistic fit, and the lowest threshold that makes each set's answers good enough."""
    from sklearn.linear_model import LogisticRegression

    rows = [row for each in sets for row in each]
    model = LogisticRegression().fit([[odds] for odds, _ in rows], [label == SUPPORTS for _, label in rows])
    fitted = Calibration(round(1 / float(model.coef_[0, 0]), 3), bias=round(float(model.intercept_[0]), 3))

    def accuracy(some: list[tuple[float, str | None]], threshold: float) -> float:
        verdicts = [(decide([fitted.of_log_odds(odds)], threshold)[0], label) for odds, label in some]
        return fmean(verdict == label for verdict, label in verdicts if verdict in LABELS)

    good = (each for each in THRESHOLDS if all(accuracy(some, each) >= LEAST_ACCURACY for some in sets))
    return replace(fitted, threshold=next(good, THRESHOLDS[-1]))


def verdicts_of(verifier: RecallVerifier, claims: Sequence[str], asks_first: bool = True) -> list[tuple[str, float]]:
    """As `evigenerate check` gives them, without the time that writing a fact about each takes."""
    predictions = verifier.predict([(claim, ()) for claim in claims])
    verdicts = [decide([each.probability], verifier.calibration.threshold) for each in predictions]
    sure = [n for n, (verdict, _) in enumerate(verdicts) if asks_first and verdict in LABELS]
    unknown = {n for n, known in zip(sure, verifier.can_judge([claims[n] for n in sure]), strict=True) if not known}
    return [(UNCERTAIN, 0.5) if n in unknown else verdict for n, verdict in enumerate(verdicts)]


def unknowable_rows(verifier: RecallVerifier) -> Rows:
    """Only UNCERTAIN is right. The baseline is the same model, not asked what it knows."""
    kinds = read_json(OWN_CASES / "unknowable_claims.json")["test"]
    claims, rows = [claim for some in kinds.values() for claim in some], []
    for way, asks_first in (("the default", True), ("true or false alone", False)):
        verdicts = [verdict for verdict, _ in verdicts_of(verifier, claims, asks_first)]
        counts = {name: verdicts.count(name) for name in (UNCERTAIN, REFUTES, SUPPORTS)}
        rows.append({"way": way, "claims": len(claims), **counts})
    return rows


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--calibration", type=int, default=120, help="claims of each set (default: %(default)s)")
    parser.add_argument("--claims", type=int, default=200, help="test claims of each set (default: %(default)s)")
    arguments = parser.parse_args()
    kept_out = {claim.text for claim in balanced(arguments.data, "creak_sample", None)}
    creak = read_labelled_claims(claims_file(None, "creak_train"))
    training = [
        balanced_sample([claim for claim in creak if claim.text not in kept_out], arguments.calibration),
        balanced(arguments.data, "fever_train", arguments.calibration),
    ]
    verifier = RecallVerifier(LocalLLM(DEFAULT_LLM, 2048, LOCAL_BATCH_SIZE), Calibration())
    verifier.calibration = fit(
        *(
            list(zip(verifier.log_odds([c.text for c in some]), [c.label for c in some], strict=True))
            for some in training
        )
    )
    write_json(SHIPPED_CALIBRATIONS, read_json(SHIPPED_CALIBRATIONS) | {DEFAULT_LLM: asdict(verifier.calibration)})

    rows: Rows = []
    for title, name in SETS.items():
        claims = balanced(arguments.data, name, arguments.claims)
        predictions = verifier.predict([(claim.text, ()) for claim in claims])
        outcomes = [(claim.label, each.probability) for claim, each in zip(claims, predictions, strict=True)]
        given = verdicts_of(verifier, [claim.text for claim in claims])
        verdicts = [(claim.label, *verdict) for claim, verdict in zip(claims, given, strict=True)]
        answered = [(label == verdict, confidence) for label, verdict, confidence in verdicts if verdict in LABELS]
        row = {
            "data": title,
            "claims": len(claims),
            "answered": interval([verdict in LABELS for _, verdict, _ in verdicts]),
            "right, of those": interval([right for right, _ in answered]),
            "their mean confidence": round(fmean(confidence for _, confidence in answered), 2),
            "right with `--binary`": interval([decide([p])[0] == label for label, p in outcomes]),
            "one label for all": 0.5,
        }
        rows.append(row)
    sizes = f"--calibration {arguments.calibration} --claims {arguments.claims}"
    command = f"python -m benchmarks.claims.recall {sizes}"
    tables = {"verdicts": rows, "unknowable": unknowable_rows(verifier)}
    record("evigenerate_recall", command, tables, model=DEFAULT_LLM, **asdict(verifier.calibration))


if __name__ == "__main__":
    main()
