# Adapts the bundled detector to one camera. Made-up scenes keep it from forgetting the rest.
start: bundled
classes: labelled
steps: 3000
batch: 16
crop: 96
learning_rate: 0.001
weight_decay: 0.01
reuse: 2
still_share: 0.2
footage_share: 0.7
made_up_share: 0.3
made_up_scenes: 40
checkpoint_steps: 250
