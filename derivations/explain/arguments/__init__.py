"""The plans for each kind of claim: a module for each. `choice` picks among them."""
