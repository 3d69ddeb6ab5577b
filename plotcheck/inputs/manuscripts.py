from plotcheck.inputs.loading import STDIN, Inputs, read_inputs  # noqa: F401
