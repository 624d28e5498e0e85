"""What is private: the user's exclusions, where they lead today, and which of a collection's files they cover."""
