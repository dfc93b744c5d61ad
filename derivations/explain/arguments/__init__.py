"""The plans for each kind of claim: a module for each. `dispatch` picks among them."""
