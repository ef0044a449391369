"""`python -m swath` shows the configuration."""

from . import show_config

show_config()
