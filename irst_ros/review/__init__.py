"""Lists the tracks of unlabelled recordings, with a page on which they become labels."""
