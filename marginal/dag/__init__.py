"""A DAG that the user drew: its check against the table, and the adjustment that it implies."""
