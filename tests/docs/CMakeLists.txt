halowave_add_pytests(docs)
