"""Webhooks, mail and syslog, for saved searches and changes in health."""
