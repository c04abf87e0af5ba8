"""torchmetrics classes, each a thin state holder over a function."""
