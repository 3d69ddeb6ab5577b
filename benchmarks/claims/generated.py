"""Does a verifier that reads a large model's evidence beat that model alone? One small run of the grid, on FEVER."""

from tempfile import TemporaryDirectory

from benchmarks.claims.common import LARGE_MODEL, parser_for
from benchmarks.claims.data import claims_file
from benchmarks.record import record
from train_scripts import grid

SETTINGS = "--claims 200 --strategy relation-spacy+last-paragraph --corrector none --concurrency 200 --timeout 3600"
COLUMNS = ("strategy", "verifier", "claims", "accuracy", "accuracy, 95%")


def main() -> None:
    arguments = parser_for(__doc__, needs_server=True).parse_args()
    with TemporaryDirectory() as folder:
        given = ["--data", str(claims_file(arguments.data, "fever_test")), "--llm", f"{LARGE_MODEL}@{arguments.url}"]
        tables = grid.Grid(grid.build_parser().parse_args([*given, "--output_dir", folder, *SETTINGS.split()])).run()
    rows = [{name: row[name] for name in COLUMNS} | {"one label for all": 0.5} for row in tables[grid.VERIFICATION]]
    record("evigenerate_generated", "python -m benchmarks.claims.generated URL", {"fever_test": rows})


if __name__ == "__main__":
    main()
