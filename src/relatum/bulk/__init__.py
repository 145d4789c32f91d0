"""Extraction of any size that can stop at any moment and go on.

A `run` has three steps, each kept in the `journal`: read the new and changed inputs as `pieces`; run the model on
the pieces that have no findings yet, here or on a Ray `cluster`; and swap in a whole new `output`.
"""
