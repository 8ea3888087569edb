"""What is said of an analysis, in the terminal, the notebook and the report."""
