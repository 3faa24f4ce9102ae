# The second stage of the `two-stage` weights, after `fast`: more windows around the hottest clutter.
# To repeat it, give the first stage's weights with --from.
start: two-stage
seed: 10
steps: 60000
batch: 16
crop: 128
wide_every: 5
optimizer: muon
learning_rate: 0.0025
final_learning_rate: 0.00002
weight_decay: 0.03
reuse: 4
compile: true
still_share: 0.28
footage_share: 0.4
made_up_share: 0.32
made_up_scenes: 300
hot_spot_share: 0.25
validation_batches: 120
hold_out: ["IR_AIRPLANE_04[0-3]", "IR_BIRD_02[3-5]", "IR_BIRD_04[0-2]", "IR_HELICOPTER_02[89]", "IR_HELICOPTER_030", "clip18"]
