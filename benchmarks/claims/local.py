"""A fully local run on FEVER test claims, and local generation batched against one claim at a time."""

import os
import tempfile
from time import process_time

from benchmarks.claims.common import balanced, both_ways, parser_for
from benchmarks.record import Rows, record
from evigenerate.assembly import DEFAULT_LLM, build_checker
from evigenerate.generation.evidence import EvidenceGenerator
from evigenerate.generation.prompts import DEFAULT_STRATEGY, find_prompt
from ficclaim_core.llm import open_llm


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--claims", type=int, default=32)
    parser.add_argument("--singly", type=int, default=4, help="claims timed one at a time")
    parser.add_argument("--turns", type=int, default=1)
    arguments = parser.parse_args()
    claims = balanced(arguments.data, "fever_test", arguments.claims)
    texts, prompt = [claim.text for claim in claims], find_prompt(DEFAULT_STRATEGY)
    speed: Rows = []
    rows: Rows = []
    for way, batches in (("one claim at a time", [[text] for text in texts[: arguments.singly]]), ("batched", [texts])):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as empty:
            os.environ["FICCLAIM_CACHE"] = empty
            llm = open_llm(DEFAULT_LLM)
            llm.chat(["Load the model."], max_tokens=2)
            generator, started = EvidenceGenerator(prompt, llm, turns=arguments.turns), process_time()
            written = [evidence for batch in batches for evidence in generator.generate(batch)]
            seconds = process_time() - started
            tokens = sum(llm.count_tokens(turn["text"]) for evidence in written for turn in evidence.transcript)
            speed.append(
                {"way": way, "claims": len(written), "tokens written": tokens, "CPU seconds": round(seconds, 1)}
            )
            print(speed[-1], flush=True)
            if len(batches) == 1:
                for name, verifier in (("default (NLI)", None), ("llm-alone", "llm-alone")):
                    checker = build_checker(llm=llm, turns=arguments.turns, verifier=verifier, corrector="none")
                    rows.append({"verifier": name, **both_ways(checker, claims)})
    for unit, column in (("claims", "speed-up by claims"), ("tokens written", "by tokens")):
        singly, batched = (row[unit] / row["CPU seconds"] for row in speed)
        speed[1][column] = round(batched / singly, 1)
    options = " ".join(f"--{name} {getattr(arguments, name)}" for name in ("claims", "singly", "turns"))
    record("evigenerate_local", f"python -m benchmarks.claims.local DATA {options}", {"speed": speed, "run": rows})


if __name__ == "__main__":
    main()
