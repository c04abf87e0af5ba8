"""Batch types, samplers and LightningDataModules."""
