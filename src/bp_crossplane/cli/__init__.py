"""The command line: the tasks in `commands`, and beside it how they are parsed and print."""
