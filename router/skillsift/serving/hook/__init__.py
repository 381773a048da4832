"""The prompt hook: a tiny client, and the resident process that answers it."""
