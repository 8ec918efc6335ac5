"""How the GMM-HMM is trained, which needs no torch."""
