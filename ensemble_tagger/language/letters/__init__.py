"""What Unicode knows of characters, and how a corpus uses them."""
