"""From pixels to directions: camera models, poses in time and bearings."""
