"""The format that each ending of a file stands for."""

ENDINGS = {
    ".txt": "text",
    ".json": "json",
    ".tex": "latex",
    ".md": "markdown",
    ".markdown": "markdown",
    ".qmd": "markdown",
    ".rmd": "markdown",
    ".html": "html",
    ".htm": "html",
    ".typ": "typst",
    ".pdf": "pdf",
}
# Quarto and R Markdown.
PANDOC_ENDINGS = (".qmd", ".rmd")
