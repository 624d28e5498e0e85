"""DINOv2's small model on ONNX Runtime in int8, for a first look at a large library."""

# A picture's side in pixels: seven patches, like the small crops that it learnt from.
SIDE = 98
