"""sw.Array, and NumPy's indexing of it.

Pickles name the function below by this package; see docs/records.md.
"""

from .array import _unpickled

_unpickled.__module__ = __name__
