# The third run for the bundled weights: new landscapes, and the hot spots on the ground that the
# verifier takes for flying objects. To repeat it, give the weights from `hard-negatives` with --from.
start: bundled
seed: 20
steps: 15000
batch: 16
crop: 128
wide_every: 4
optimizer: muon
learning_rate: 0.0006
final_learning_rate: 0.00001
weight_decay: 0.03
average_share: 0.03
reuse: 4
still_share: 0.25
footage_share: 0.34
synthetic_share: 0.31
mined_share: 0.1
synthetic_scenes: 800
hot_spot_share: 0.2
validation_batches: 60
hold_out: ["IR_AIRPLANE_04[0-3]", "IR_BIRD_02[3-5]", "IR_BIRD_04[0-2]", "IR_HELICOPTER_02[89]", "IR_HELICOPTER_030", "clip18"]
checkpoint_steps: 2500
