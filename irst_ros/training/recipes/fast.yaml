# The first stage of the bundled weights; `hard-negatives` is the second.
architecture: {preset: fast, frames: 4}
steps: 50000
batch: 16
crop: 96
learning_rate: 0.004
final_learning_rate: 0.00002
weight_decay: 0.03
heatmap_loss: focal
reuse: 2
# Neighbouring clips show one scene, so whole runs of them are held out.
hold_out: ["IR_AIRPLANE_04[0-3]", "IR_BIRD_02[3-5]", "IR_BIRD_04[0-2]", "IR_HELICOPTER_02[89]", "IR_HELICOPTER_030"]
