"""From text to a model: tokens, syntax trees, and the readers of those."""
