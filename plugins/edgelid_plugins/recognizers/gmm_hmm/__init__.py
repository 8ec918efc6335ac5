"""The GMM-HMM acoustic model."""
