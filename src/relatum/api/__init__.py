"""The verbs that users call, from Python or through the command line."""
