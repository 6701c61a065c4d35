"""The interactive session, in a terminal and in Jupyter."""
