"""From a table as it was collected to the rows that are analysed: clusters, time and lags."""
