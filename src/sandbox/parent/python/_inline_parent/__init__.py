"""Forks cells, confines them, and stays beside each as its supervisor.

All of it is imported before the first fork: a supervisor is not confined, and may no longer see these files.
"""
