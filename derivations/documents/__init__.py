"""Checking documents."""
