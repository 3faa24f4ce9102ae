# The second run for the bundled weights: more crops around the hottest clutter.
# To repeat it, give the weights from `fast` with --from.
start: bundled
seed: 10
steps: 120000
batch: 16
crop: 128
wide_every: 4
optimizer: muon
learning_rate: 0.0025
final_learning_rate: 0.00002
weight_decay: 0.03
average_share: 0.01
reuse: 4
compile: true
still_share: 0.34
footage_share: 0.37
synthetic_share: 0.29
synthetic_scenes: 300
hot_spot_share: 0.2
validation_batches: 60
hold_out: ["IR_AIRPLANE_04[0-3]", "IR_BIRD_02[3-5]", "IR_BIRD_04[0-2]", "IR_HELICOPTER_02[89]", "IR_HELICOPTER_030", "clip18"]
checkpoint_steps: 3000
