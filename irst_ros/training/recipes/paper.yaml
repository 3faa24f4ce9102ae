# The paper's schedule: 100 epochs of about 9,500 frames, in batches of 8. It needs a GPU.
architecture: {preset: paper, frames: 4}
steps: 119000
batch: 8
crop: 256
learning_rate: 0.0005
final_learning_rate: 0.00025
decay_share: 0.66
heatmap_loss: masked
hold_out: ["IR_AIRPLANE_04[0-3]", "IR_BIRD_02[3-5]", "IR_BIRD_04[0-2]", "IR_HELICOPTER_02[89]", "IR_HELICOPTER_030", "clip18"]
