"""Topic models as PyTorch Lightning modules.

`__init__.pyi` lists the names. Each is imported on first use, so that `--help` does not wait for torch.
"""

import warnings

import lazy_loader

__version__ = "0.1.0"

# Hugging Face's libraries, which torchmetrics imports too, would ask a notebook's user to install widgets.
warnings.filterwarnings("ignore", "IProgress not found")

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
