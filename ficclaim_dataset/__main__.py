"""`python -m ficclaim_dataset` is the `ficclaim` command."""

from ficclaim_dataset.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
