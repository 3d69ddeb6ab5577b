"""Verify claims by a large model's generated evidence: FEVER under the three best settings, and Factcheck-Bench."""

from dataclasses import replace

from benchmarks.claims.common import balanced, both_ways, correction_rows, large_model, parser_for
from benchmarks.record import Rows, record
from evigenerate.config import CheckerConfig
from evigenerate.data.claims import REFUTES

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
    config = CheckerConfig(llm=large_model(arguments.url), turns=TURNS, samples=1, corrector="none")
    tables: dict[str, Rows] = {}
    for name, count in (("fever_test", FEVER_CLAIMS), ("factcheck_bench", FACTCHECK_CLAIMS)):
        claims = balanced(arguments.data, name, count)
        tables[name] = []
        for strategy, filter, verifier in ROWS[name]:
            row = replace(config, strategy=strategy, filter=filter, verifier=verifier)
            evidence = "none" if verifier == "llm-alone" else f"{strategy}, {filter}"
            names = {"evidence": evidence, "verifier": verifier or "default (NLI)"}
            tables[name].append(names | both_ways(row.build(), claims))
    refuted = [c for c in balanced(arguments.data, "factcheck_bench", FACTCHECK_CLAIMS) if c.label == REFUTES]
    refuted = [claim for claim in refuted if claim.reference]
    checker = replace(config, strategy=RELATION[0], filter=RELATION[1], corrector=None).build()
    corrections = [result.correction for result in checker.check(refuted)]
    tables["factcheck_corrections"] = correction_rows(refuted, {"`evigenerate check`": corrections})
    record("evigenerate_generated", "python -m benchmarks.claims.generated DATA URL", tables)


if __name__ == "__main__":
    main()
