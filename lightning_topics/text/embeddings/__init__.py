"""Pretrained sentence encoders, and the vectors that they or the user give."""
