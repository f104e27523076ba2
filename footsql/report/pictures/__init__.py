"""The kinds of picture. Each is a function that returns a `Canvas`, and its keyword parameters are its options."""
