test_sources = files('test_compare.cpp', 'test_decoding.cpp', 'test_train.cpp')
