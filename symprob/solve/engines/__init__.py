"""The ways to decide a question, each for facts of one shape."""
