"""Who wrote each piece of stored SQL, and what a server account's SQL may reach, with or without a server."""
