"""The taggers that learn, one folder for each family."""
