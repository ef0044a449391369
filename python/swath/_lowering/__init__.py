"""Lowering: an argument becomes a view of an array or a tree of nodes, which the core takes."""
