"""Why it is true: rules, the search for a derivation, and its layout as steps."""
