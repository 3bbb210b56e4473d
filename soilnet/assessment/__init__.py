"""Accuracy, applicability and explanations."""
