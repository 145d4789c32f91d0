"""Answering a selection from disk, for results whose whole graph would not fit in memory.

`pieces` stores what each input file says on its own, `linking` merges the names of all pieces, and `answering`
reads back one part. SQL only narrows and counts: every rule is the one that `graphs.building` calls.
"""
