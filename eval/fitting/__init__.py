"""What eval/fit.py is made of."""
