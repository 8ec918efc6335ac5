"""The GMM-HMM acoustic model and its training, which needs no torch."""
