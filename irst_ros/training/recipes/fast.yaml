# The first run for the bundled weights; `hard-negatives` is the second.
architecture: {preset: fast, frames: 3}
steps: 30000
batch: 16
crop: 128
wide_every: 6
learning_rate: 0.003
final_learning_rate: 0.0003
weight_decay: 0.03
average_share: 0.01
reuse: 4
compile: true
still_share: 0.3
footage_share: 0.35
synthetic_share: 0.35
synthetic_scenes: 300
hot_spot_share: 0.15
validation_batches: 120
# Neighbouring clips show one scene, so whole runs of them are held out.
hold_out: ["IR_AIRPLANE_04[0-3]", "IR_BIRD_02[3-5]", "IR_BIRD_04[0-2]", "IR_HELICOPTER_02[89]", "IR_HELICOPTER_030", "clip18"]
