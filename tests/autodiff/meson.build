test_sources = files('checkpoint.cpp', 'gradcheck.cpp', 'out_of_memory.cpp', 'tape.cpp')
