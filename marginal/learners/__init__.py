"""What is run on each resample."""
