"""One pass in each file, named after it. Files without a pass hold what their neighbours share."""
