"""The report of a run: one page for people, and the same figures for programs."""
