"""What a page says: its steps, the facts that they state, the shapes of its symbols, and its unsaid customs."""
