"""An analysis for people to read: a summary in text, and a page in HTML."""
