# Adapts the bundled detector to one camera. The low learning rate, the frozen statistics and the
# synthetic scenes keep it from forgetting other cameras.
start: bundled
classes: labelled
steps: 1000
batch: 8
crop: 128
wide_every: 6
optimizer: muon
learning_rate: 0.001
weight_decay: 0.01
average_share: 0.1
start_share: 0.5
freeze_batch_norm: true
reuse: 2
still_share: 0.2
footage_share: 0.7
synthetic_share: 0.3
synthetic_scenes: 40
hot_spot_share: 0.2
checkpoint_steps: 250
