"""What the expected goals of shots say about matches."""
