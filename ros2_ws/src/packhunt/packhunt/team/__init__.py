"""Who is heard, and who claims which dock or role."""
