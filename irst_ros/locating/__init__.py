"""From pixels to directions and places: camera models, poses in time, bearings and positions."""
