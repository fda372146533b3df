"""What "auto" does: choose the numbers that `learning` takes."""
