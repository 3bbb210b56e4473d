"""Digital soil mapping with a multilayer perceptron."""
