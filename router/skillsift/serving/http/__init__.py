"""The HTTP service. Start with app.py."""
