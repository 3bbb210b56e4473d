"""Where to dig, and landscape zones."""
