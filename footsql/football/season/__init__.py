"""The rest of a season, played many times from the ratings."""
