"""The network in torch: from Whisper's weights to an int8 ONNX graph."""
