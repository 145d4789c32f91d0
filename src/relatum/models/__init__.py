"""Learners: documents in, documents out. They know nothing of file formats, projects or HTTP."""
