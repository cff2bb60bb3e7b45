"""`python -m grader` is the `treegrade` command."""

from grader.cli.main import main

if __name__ == "__main__":
    main()
