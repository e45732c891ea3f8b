"""`run`: every worker on one machine, each in a child process."""
