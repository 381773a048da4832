"""What accuracy.py and speed.py are made of."""
