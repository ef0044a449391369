"""The public algorithms. Each lowers its arguments, binds its operators and calls the core."""
