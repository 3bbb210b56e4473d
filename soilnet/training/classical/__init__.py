"""Classical perceptrons: one network, trained, sized and pruned as a `Recipe` says."""
