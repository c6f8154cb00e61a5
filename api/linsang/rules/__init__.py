"""The starter rules and local rules that captures are analysed with."""
