"""What goes with an outcome: conflicts, missing facts, witnesses and provisos."""
