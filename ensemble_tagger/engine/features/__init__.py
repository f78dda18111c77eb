"""What taggers read of a word and its neighbours."""
