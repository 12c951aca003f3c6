# One test calls CLBlast on borrowed buffers.
steep_link_blas(inline_test CLBLAST)
