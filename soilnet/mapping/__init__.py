"""A tile of covariates to activations, the hardened map and uncertainty."""
