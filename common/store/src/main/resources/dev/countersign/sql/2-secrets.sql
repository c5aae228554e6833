-- An open proposal's secret parameters, encrypted. They go when its row does.
ALTER TABLE countersign_state.progress ADD secrets text;
