# Makes the attention tracker's bundled backbone.
network: tracker
steps: 6000
batch: 32
crop: 64
learning_rate: 0.004
weight_decay: 0.01
reuse: 4
checkpoint_steps: 1000
hold_out: ["IR_AIRPLANE_04[0-3]", "IR_BIRD_02[3-5]", "IR_BIRD_04[0-2]", "IR_HELICOPTER_02[89]", "IR_HELICOPTER_030", "clip18"]
