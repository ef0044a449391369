"""Lazy sequences, and assignment to them.

Pickles name the classes below by this package, and hold their attributes; see docs/records.md.
"""

from .kinds import Arange, Discard, Map, MapOutput, Rows, Shuffled, Take, Zip

__all__ = ["Arange", "Discard", "Map", "MapOutput", "Rows", "Shuffled", "Take", "Zip"]

for _kind in Arange, Discard, Map, MapOutput, Rows, Shuffled, Take, Zip:
    _kind.__module__ = __name__
