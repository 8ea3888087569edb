"""What is kept on disk: ``result.json`` and checkpoints. See docs/reference/formats.md."""
