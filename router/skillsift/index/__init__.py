"""Skills to an immutable snapshot that can be searched."""
