"""The faults that a user can mend. A message names the file, the fault and what to do."""


class SoilnetError(Exception):
    """The root of every error that soilnet raises on purpose."""

    exit_status = 1


class DataError(SoilnetError):
    """A fault in the files or their contents."""


class UsageError(SoilnetError):
    """A fault in the call: settings that are unknown or cannot work together."""

    exit_status = 2
