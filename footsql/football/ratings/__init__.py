"""Attack and defence ratings: how they are fitted and saved, and the forecasts that they give."""
