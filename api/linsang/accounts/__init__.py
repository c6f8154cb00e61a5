"""Who is calling: users, their sessions, API tokens and roles."""
