"""The question loop: what to ask next, and how good the model is. It knows no storage."""
