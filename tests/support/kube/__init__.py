"""A real API server, and its verdicts beside ours."""
