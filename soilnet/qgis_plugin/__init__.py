"""A QGIS Processing provider that runs the `soilnet` command.

It runs in QGIS's own Python, which may be as old as 3.8, so it imports nothing from soilnet.
"""


def classFactory(iface: object) -> object:
    """The name by which QGIS starts a plugin."""
    from .provider import Plugin

    return Plugin()
