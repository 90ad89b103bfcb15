"""`python -m mlrepro` is the `mlrepro` command."""

from mlrepro.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
