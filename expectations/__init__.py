"""One Great Expectations suite a stage, and the gate that runs them."""
