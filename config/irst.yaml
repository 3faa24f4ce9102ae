# The defaults. /** matches the node in any namespace.
/**:
  ros__parameters:
    input:
      # `hot` finds bright targets, and `cold` dark ones, as in black-hot video. `both` runs the
      # detector twice.
      polarity: "hot"
      # Rows to ignore at the top.
      crop_top: 0
      # Rows to ignore at the bottom.
      crop_bottom: 0
      # Columns to ignore at the left.
      crop_left: 0
      # Columns to ignore at the right.
      crop_right: 0
      # Where no rows are cropped, cut the data rows off frames of 640×514, 320×258, 160×122 and
      # 256×384.
      crop_known_layouts: true
      # An image of the frame's size, black where the robot is in view.
      mask: ""
      # Learn hot, dead and blinking pixels, and repair them.
      repair_defects: true
    detector:
      # Peaks above this score count towards a new track, and those below against it.
      threshold: 0.7
      # A weights file from `irst train`; empty for the bundled one.
      weights: ""
      # `auto` takes CUDA where torch finds it, else ONNX Runtime.
      engine: "auto"
      # CPU threads for the network; 0 for up to four.
      threads: 0
      # Recent frames to sample from: the paper's n × μ.
      window: 20
      # How many frames back the oldest reference may lie. It shows slow targets.
      memory: 96
      # Budget for cached features. Large frames get a shorter window to fit it.
      cache_megabytes: 256
      # Refine the geometric alignment with the learnt estimator.
      refine_alignment: false
      # Peaks per frame; the strongest are kept.
      max_candidates: 500
    tracker:
      # `kalman` leaves out the attention tracker, `attention` leaves out the detector and follows
      # only a lock, and `none` reports each frame's peaks.
      mode: "fused"
      # The log-odds above the threshold that a track gathers before it is reported.
      confirm_evidence: 4.0
      # How long a well-established track outlives its last sighting.
      coast_seconds: 1.0
      # Tracks at one time; the strongest are kept.
      max_tracks: 200
      # `vgg16` is as published. It needs timm, and a download.
      backbone: "light"
      # Weights for the light backbone; empty for the bundled ones.
      weights: ""
      # The LDN stream's share of the response; the image stream has the rest.
      ldn_weight: 0.2
      # Locate a target with only the channels that pick it out.
      target_attention: true
      # Search over scale with only the channels that rank sizes.
      size_attention: true
    camera:
      # Horizontal, in degrees, for bearings without a calibration; 0 for none.
      field_of_view: 0.0
      # The tf frame of the bearings; empty for the camera's own.
      fixed_frame: ""
      # The camera's tf frame, where the images' `frame_id` is not it.
      frame: ""
      # False where the camera's tf frame has x forward and z up, as a Boson's does.
      frame_is_optical: true
    node:
      # Configure and activate at start, with no lifecycle manager.
      autostart: true
