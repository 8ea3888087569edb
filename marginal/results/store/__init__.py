"""What is kept on disk: ``result.json`` and checkpoints. docs/formats.md gives the formats."""
