"""What a page says. `prose` holds all the words that are understood, and `conventions` all the usual names."""
