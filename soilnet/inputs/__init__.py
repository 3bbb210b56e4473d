"""Find and align covariates, read samples, and extract their input patterns."""
