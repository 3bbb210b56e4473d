"""`python -m soilnet`, for where the `soilnet` script is not on the path."""

from soilnet.cli.main import main

main()
