sb_benchmarks(gpu
  NAMES transformer cnn lstm
  DESCRIPTORS cnn.cpp descriptors.cpp lstm.cpp network.cpp transformer.cpp
  RUN training_run.cpp)
