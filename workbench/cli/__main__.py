"""`python -m workbench.cli`, for where the command is not on the PATH."""

from workbench.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
