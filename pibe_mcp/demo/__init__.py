"""Draws the pictures that `pibe demo` shows."""
