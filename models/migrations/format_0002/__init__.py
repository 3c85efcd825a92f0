"""The steps from format 0001 to 0002, one module for each subject.

MySQL cannot undo half of an interrupted run, so every step can be taken again.
"""
