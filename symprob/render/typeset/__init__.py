"""Results in LaTeX, Markdown, HTML and Typst."""
