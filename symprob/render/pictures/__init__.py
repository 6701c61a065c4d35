"""Trees, tables, graphs and plots, for the terminal and as vector graphics."""
