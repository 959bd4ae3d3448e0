"""Files and frames to typed columns, and scores from ratings."""
