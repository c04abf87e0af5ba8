"""Topic models as PyTorch Lightning modules."""
