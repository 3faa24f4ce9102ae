# Each variant changes the base recipe. It has one stage and no long memory, so that n, μ and the sampling alone
# decide which frames the network sees. The window is n × μ.
base:
  architecture: {preset: fast, stages: 1, frames: 4}
  detector: {window_seconds: 0.67, memory_seconds: 0}
  steps: 1000
  batch: 16
  crop: 64
  learning_rate: 0.005
  weight_decay: 0.01
  reuse: 2
  synthetic_scenes: 60
  validation_batches: 10
  hold_out: ["IR_AIRPLANE_04[0-3]", "IR_BIRD_02[3-5]", "IR_BIRD_04[0-2]", "IR_HELICOPTER_02[89]", "IR_HELICOPTER_030", clip18]
variants:
  "base: adaptive, n 4, μ 5": {}
  "base, another seed": {seed: 2}
  "no sampling": {detector: {window_seconds: 0.1}}
  "random sampling": {detector: {sampling: random}}
  "uniform sampling": {detector: {sampling: uniform}}
  "μ 3": {detector: {window_seconds: 0.4}}
  "μ 8": {detector: {window_seconds: 1.07}}
  "n 8": {architecture: {frames: 8}, detector: {window_seconds: 1.33}}
  "n 16": {architecture: {frames: 16}, detector: {window_seconds: 2.67}}
  "no alignment, no differences": {architecture: {alignment: false, differences: false}}
  "alignment alone": {architecture: {differences: false}}
  # The triplet loss trains only the estimator that refines the alignment.
  "alignment, triplet loss": {architecture: {differences: false}, detector: {refine_alignment: true}}
  "alignment, differences, triplet loss": {detector: {refine_alignment: true}}
