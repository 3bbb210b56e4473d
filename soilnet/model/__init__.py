"""The fitted whole, and its file."""
