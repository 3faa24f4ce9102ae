"""From peaks to tracks: the attention tracker, motion filter, fusion and bearings."""
