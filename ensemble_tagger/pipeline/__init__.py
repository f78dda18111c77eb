"""Steps that each write a layer, and the pipeline that runs them."""
