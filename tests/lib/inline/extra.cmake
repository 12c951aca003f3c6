# One test calls CLBlast on borrowed buffers.
steep_link_clblast(inline_test)
