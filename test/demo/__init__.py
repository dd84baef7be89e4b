"""`make demo`: a tour of the sample files, or a look at a file of your own."""
