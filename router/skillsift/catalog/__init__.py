"""Files to skills and cases."""
