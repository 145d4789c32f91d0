"""From documents to the passages that an encoder reads, and from what it finds back to documents."""
