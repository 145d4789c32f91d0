"""Metrics and their intervals. What nobody judged is unknown, so it is neither right nor wrong."""
