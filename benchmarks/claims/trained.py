"""Build an evidence dataset from FEVER train claims, and train the paper's verifier and corrector on it."""

import json
from pathlib import Path
from typing import Any

from benchmarks.claims.common import LARGE_MODEL, balanced, both_ways, claims_file, parser_for
from benchmarks.claims.generated import FEVER_CLAIMS, RELATION
from benchmarks.record import record
from evigenerate import cli
from evigenerate.assembly import build_checker
from evigenerate.metrics import rounded
from train_scripts import train_corrector, train_verifier

DATASET_CLAIMS = 300
# Small models, few epochs and high rates, so that one CPU core finishes in minutes.
VERIFIER = "--base_model cross-encoder/nli-deberta-v3-xsmall --epochs 2 --learning_rate 5e-5 --freeze_embeddings"
CORRECTOR = "--base_model google/flan-t5-small --epochs 2 --learning_rate 2e-3"
CLAIM_ONLY = (
    "--base_model sentence-transformers/all-MiniLM-L6-v2 --no_evidence --freeze_embeddings --epochs 1 "
    "--batch_size 32 --learning_rate 2e-4 --schedule linear --max_train 4000 --max_eval 200"
)


def trained(trainer: Any, options: str, data: Path, folder: Path) -> dict[str, Any]:
    given = ["--data", str(data), "--output_dir", str(folder), *options.split()]
    if not (folder / "results.json").exists() and (code := trainer.main(given)):
        raise SystemExit(code)
    return json.loads((folder / "results.json").read_text("utf-8"))


def rows_of(results: dict[str, Any]) -> list[dict[str, Any]]:
    baseline, sizes = dict(results["baseline"]), results["data"]["rows"]
    return [
        {"model": results["base_model"], "trained on": sizes["train"], "tested on": sizes["test"]}
        | rounded(results["metrics"]),
        {"model": baseline.pop("name"), "tested on": sizes["test"], **rounded(baseline)},
    ]


def main() -> None:
    parser = parser_for(__doc__, needs_server=True)
    parser.add_argument("--output", type=Path, default=Path("runs/evigenerate"))
    arguments = parser.parse_args()
    fever, output = claims_file(arguments.data, "fever_train"), arguments.output
    trained(train_verifier, CLAIM_ONLY, fever, output / "claim-only")
    checker = build_checker(verifier=str(output / "claim-only"), corrector="none")
    figures = both_ways(checker, balanced(arguments.data, "fever_test", FEVER_CLAIMS))
    tables = {"claim_only": [{"evidence": "none", "verifier": "claim-only MiniLM", **figures}]}

    dataset = output / "evidence"
    command = ["dataset", "--input", str(fever), "--output", str(dataset), "--claims", str(DATASET_CLAIMS)]
    options = f"--llm {LARGE_MODEL} --base-url {arguments.url} --concurrency 100 --timeout 3600"
    if code := cli.main([*command, *options.split(), "--strategy", RELATION[0], "--filter", RELATION[1]]):
        raise SystemExit(code)
    tables["verifier"] = rows_of(trained(train_verifier, VERIFIER, dataset, output / "verifier"))
    tables["corrector"] = rows_of(trained(train_corrector, CORRECTOR, dataset, output / "corrector"))
    record("evigenerate_trained", "python -m benchmarks.claims.trained DATA URL", tables)


if __name__ == "__main__":
    main()
