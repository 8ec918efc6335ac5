"""What users list for training and judging: labelled clips, lexicons and words."""
