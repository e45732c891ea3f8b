"""Data set readers, protocols and accuracy reports."""
