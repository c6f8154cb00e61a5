"""The alert inbox: groups, archiving, escalation and comments."""
