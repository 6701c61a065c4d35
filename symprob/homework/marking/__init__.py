"""From chains of terms to verdicts."""
