"""One module a job; each reads as a list of steps."""
