"""Show a model only the tools that its conversation needs. There is one module for each framework."""
