"""The messages of the PostgreSQL protocol, version 3, and the conversation that they make up."""
