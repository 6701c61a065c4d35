"""Filling results into Markdown, LaTeX and Typst documents."""
