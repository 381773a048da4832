"""Text to vectors and terms."""
