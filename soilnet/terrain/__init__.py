"""Derive covariates from a digital elevation model."""
