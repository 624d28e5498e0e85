"""DINOv2's small model on ONNX Runtime in int8, for a first look at a large library."""

# A picture's side in pixels: nine patches.
SIDE = 126
