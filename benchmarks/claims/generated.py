"""Verify claims by a large model's generated evidence: FEVER under the three best settings, and Factcheck-Bench."""

from dataclasses import replace

from benchmarks.claims.common import balanced, both_ways, large_model, parser_for
from benchmarks.record import record
from evigenerate.assembly import build_checker
from evigenerate.data.claims import REFUTES
from evigenerate.metrics import correction_metrics, rounded

FEVER_CLAIMS, FACTCHECK_CLAIMS, TURNS = 200, 100, 2
CROSS_EXAMINATION = ("cross-examination", "primary-summary")
RELATION = ("relation-keyphrases", "last-paragraph")
ROWS = {
    "fever_test": [
        (*CROSS_EXAMINATION, None),
        ("questions-keyphrases", "secondary-summary", None),
        ("relation-keyphrases", "secondary-summary", None),
        (*CROSS_EXAMINATION, "llm"),
        (*CROSS_EXAMINATION, "llm-alone"),
    ],
    "factcheck_bench": [(*RELATION, None), (*RELATION, "llm-alone")],
}


def main() -> None:
    arguments = parser_for(__doc__, needs_server=True).parse_args()
    llm, tables = large_model(arguments.url), {}
    for name, count in (("fever_test", FEVER_CLAIMS), ("factcheck_bench", FACTCHECK_CLAIMS)):
        claims = balanced(arguments.data, name, count)
        tables[name] = [
            {
                "evidence": "none" if verifier == "llm-alone" else f"{strategy}, {filter}",
                "verifier": verifier or "default (NLI)",
                **both_ways(
                    build_checker(
                        llm=llm, strategy=strategy, filter=filter, turns=TURNS, verifier=verifier, corrector="none"
                    ),
                    claims,
                ),
            }
            for strategy, filter, verifier in ROWS[name]
        ]
    refuted = [c for c in balanced(arguments.data, "factcheck_bench", FACTCHECK_CLAIMS) if c.label == REFUTES]
    refuted = [claim for claim in refuted if claim.reference]
    checker = replace(build_checker(llm=llm, strategy=RELATION[0], filter=RELATION[1]), explain=False)
    texts, references = [claim.text for claim in refuted], [claim.reference or "" for claim in refuted]
    outputs: dict[str, list[str | None]] = {
        "`evigenerate check`": [r.correction for r in checker.check(refuted)],
        "copy the claim": list(texts),
    }
    tables["factcheck_corrections"] = [
        {"output": name, "claims": len(refuted), **rounded(correction_metrics(texts, written, references))}
        for name, written in outputs.items()
    ]
    record("evigenerate_generated", "python -m benchmarks.claims.generated DATA URL", tables)


if __name__ == "__main__":
    main()
