"""The perceptron and its input encoding: arrays in, arrays out, no files."""
