"""Other libraries' arrays, devices and streams: reading them, allocating, copying and exporting."""
