"""Polymer dynamics: starting shapes, two engines, and the checks on what they return."""
