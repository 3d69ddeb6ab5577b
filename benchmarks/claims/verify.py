"""Calibrate the default verifier on FEVER train rows, then measure it with given evidence."""

from dataclasses import asdict
from statistics import fmean

from benchmarks.claims.common import both_ways, parser_for
from benchmarks.claims.data import claims_file
from benchmarks.record import record
from evigenerate.checker import ClaimChecker
from evigenerate.data.claims import read_labelled_claims
from evigenerate.verification.verdicts import SHIPPED_CALIBRATIONS, Calibration, fit_calibration
from evigenerate.verification.verifiers import ModelVerifier
from ficclaim_core.models.nli import DEFAULT_NLI, NLIScorer
from ficclaim_core.storage.files import read_json, write_json
from train_scripts.claims.data import sample, tenth_of

CALIBRATION_CLAIMS = 600
CONFIDENCE_BANDS = ((0.5, 0.7), (0.7, 0.9), (0.9, 0.97), (0.97, 1.0))


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--out-of-domain", type=int, default=400, help="FoolMeTwice claims (default: %(default)s)")
    arguments = parser.parse_args()
    train, test, fooling = (
        read_labelled_claims(claims_file(arguments.data, name), "evidence")
        for name in ("fever_train", "fever_test", "foolmetwice_dev")
    )
    held_out = sample([claim for claim in train if tenth_of(claim) == 0], CALIBRATION_CLAIMS)
    scorer = NLIScorer()
    raw = ModelVerifier(scorer, Calibration()).predict([(claim.text, claim.evidence or ()) for claim in held_out])
    calibration = fit_calibration(
        [prediction.probability for prediction in raw], [str(claim.label) for claim in held_out]
    )
    write_json(SHIPPED_CALIBRATIONS, read_json(SHIPPED_CALIBRATIONS) | {DEFAULT_NLI: asdict(calibration)})

    checker = ClaimChecker(ModelVerifier(scorer, calibration), binary=True, explain=False)
    sets = {
        "FEVER train rows that set the calibration": held_out,
        "FEVER test": test,
        "FoolMeTwice (out of domain)": sample(fooling, arguments.out_of_domain),
    }
    rows = []
    for name, claims in sets.items():
        share = fmean(claim.label == claims[0].label for claim in claims)
        rows.append({"data": name, **both_ways(checker, claims), "one label for all": round(max(share, 1 - share), 3)})
    outcomes = [(r.confidence or 0, r.verdict == c.label) for c, r in zip(test, checker.check(test), strict=True)]
    reliability = [
        {
            "confidence": f"{low} to {high}",
            "claims": len(band),
            "mean confidence": round(fmean(confidence for confidence, _ in band), 3),
            "accuracy": round(fmean(right for _, right in band), 3),
        }
        for low, high in CONFIDENCE_BANDS
        if (band := [pair for pair in outcomes if low <= pair[0] < high or pair[0] == high == 1])
    ]
    tables = {"accuracy": rows, "reliability": reliability}
    record("evigenerate_verify", "python -m benchmarks.claims.verify", tables, calibration=asdict(calibration))


if __name__ == "__main__":
    main()
