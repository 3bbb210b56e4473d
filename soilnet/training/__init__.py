"""Fit networks to samples, and validate the whole procedure."""
