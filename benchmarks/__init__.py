"""Times every feature through the interface that people use. `python -m benchmarks --help` lists the parts."""
