"""Fits the site classifier. None of this is loaded to run one."""
