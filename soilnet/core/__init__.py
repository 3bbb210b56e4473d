"""The value types that every other part speaks in."""
