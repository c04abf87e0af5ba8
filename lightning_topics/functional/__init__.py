"""Pure tensor maths. Nothing here holds state or imports Lightning."""
