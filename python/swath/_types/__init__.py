"""Types and plain values: dtypes and their layouts, Python's numbers, times and lists, flags."""
