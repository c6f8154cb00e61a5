"""Tuning: suricata-update's files, thresholds, adjustments made here, and variables."""
