"""From documents to a graph: merging names, keeping evidence, and writing it out."""
