"""Videos, image folders, labels and result files."""
