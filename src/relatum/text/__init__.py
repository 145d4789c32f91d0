"""Words, sentences and windows, as offsets into the untouched text."""
