"""The attention tracker: LDN, the two attentions, and correlation."""
