"""Sensors: their enrolment, rulesets, health and packets."""
