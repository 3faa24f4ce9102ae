# The paper's network, loss and rates on small crops: a check, on a CPU, that it learns.
architecture: {preset: paper, frames: 4}
steps: 1200
batch: 4
crop: 48
learning_rate: 0.0005
final_learning_rate: 0.00025
decay_share: 0.66
heatmap_loss: masked
footage_share: 0.9
synthetic_share: 0.1
synthetic_scenes: 10
validation_batches: 20
checkpoint_steps: 200
