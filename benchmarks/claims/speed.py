"""The CPU time of a claim with no evidence given: the default, against the paper's method with the same model."""

import os
from tempfile import TemporaryDirectory
from time import process_time

from benchmarks.claims.common import balanced, parser_for
from benchmarks.record import Rows, record
from evigenerate.config import DEFAULT_LLM, CheckerConfig

WAYS = {
    "the default": CheckerConfig(corrector="none"),
    "`--strategy cross-examination --samples 1`": CheckerConfig(
        corrector="none", strategy="cross-examination", samples=1
    ),
}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--claims", type=int, default=4, help="in the one batch (default: %(default)s)")
    arguments = parser.parse_args()
    claims = balanced(arguments.data, "creak_sample", arguments.claims)
    rows: Rows = []
    with TemporaryDirectory() as empty:
        os.environ["FICCLAIM_CACHE"] = empty
        for way, config in WAYS.items():
            checker = config.build()
            assert checker.writer
            checker.writer.generator.llm.chat([way], max_tokens=1)  # Loading the LLM is not timed.
            start = process_time()
            checker.check(claims)
            seconds = round((process_time() - start) / len(claims), 1)
            rows.append({"way": way, "claims": len(claims), "CPU seconds a claim": seconds})
            del checker
    command = f"python -m benchmarks.claims.speed --claims {arguments.claims}"
    record("evigenerate_speed", command, {"speed": rows}, model=DEFAULT_LLM)


if __name__ == "__main__":
    main()
