# Takes the place of `fine-tune` when the labels have a new class. That needs more steps and a higher
# learning rate. A class is recognised by its appearance, so the motion network is frozen.
start: bundled
classes: labelled
steps: 2400
batch: 8
crop: 128
wide_every: 6
optimizer: muon
learning_rate: 0.006
weight_decay: 0.01
average_share: 0.03
freeze_batch_norm: true
freeze_modules: [verifier.motion]
reuse: 3
still_share: 0.7
footage_share: 0.7
synthetic_share: 0.3
synthetic_scenes: 40
checkpoint_steps: 800
