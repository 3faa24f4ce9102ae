# The second stage of the bundled weights, after `fast`: more crops around the hottest clutter.
# To repeat it, give the first stage's weights with --from.
start: bundled
seed: 10
steps: 22000
batch: 16
crop: 96
learning_rate: 0.0015
final_learning_rate: 0.00001
weight_decay: 0.03
reuse: 2
hot_spot_share: 0.35
made_up_scenes: 300
hold_out: ["IR_AIRPLANE_04[0-3]", "IR_BIRD_02[3-5]", "IR_BIRD_04[0-2]", "IR_HELICOPTER_02[89]", "IR_HELICOPTER_030"]
