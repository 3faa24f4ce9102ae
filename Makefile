# `make demo` and `make test` set up all that they need, in .venv and .ws.
# With a ROS 2 sourced they use it. Without one they use rclpy's wheels and ros_standins/.
SHELL := bash
# rclpy and ONNX Runtime have no wheels for a newer Python than .python-version names.
PYTHON ?= $(if $(ROS_DISTRO),python3,$(or $(shell command -v python$(file < .python-version)),python3))
TORCH ?= torch
PIP := .venv/bin/pip install --quiet
RUN := tools/in_workspace

ifdef ROS_DISTRO
VENV_FLAGS := --system-site-packages
PACKAGES := .ws/src
else
PACKAGES := .ws/src ros_standins/vision_msgs ros_standins/tf2_msgs
endif

.PHONY: demo test lint bench setup clean

demo: setup
	$(RUN) python -m irst_ros.rig.demo out/demo.mp4

test: setup
	$(RUN) python -m pytest $(ARGS)

lint: .venv/ready
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/python tools/write_reference.py --check

bench: setup
	$(RUN) irst bench --node $(ARGS)

setup: .ws/ready

.venv/ready: setup.py requirements/ros-wheels.txt
	$(PYTHON) -m venv $(VENV_FLAGS) .venv
	@# A torch that is already there, such as Jetson's, stays.
	.venv/bin/python -c 'import torch' 2>/dev/null || $(PIP) $(TORCH)
ifdef ROS_DISTRO
	$(PYTHON) tools/robot_requirements.py --tests > .venv/requirements.txt
	$(PIP) -r .venv/requirements.txt mypy ruff types-PyYAML
	$(PIP) --no-deps -e .
else
	$(PIP) -r requirements/ros-wheels.txt cmake -e '.[dev,ray]'
	@# TrackEval asks for OpenCV's desktop build, which would overwrite the headless one.
	$(PIP) --no-deps trackeval pycocotools tabulate
	.venv/bin/python tools/relocate_ros_wheels.py
endif
	touch .venv/COLCON_IGNORE $@

.ws/ready: .venv/ready CMakeLists.txt package.xml $(wildcard msg/* srv/* launch/*.py config/*)
	@# From a copy: CMake refuses NumPy's headers when .venv lies inside the source folder.
	rm -rf .ws/src && mkdir -p .ws/src && touch .ws/COLCON_IGNORE
	cp -r CMakeLists.txt package.xml config irst_ros launch msg scripts srv .ws/src
	$(RUN) colcon --log-base .ws/log build --paths $(PACKAGES) --build-base .ws/build \
		--install-base .ws/install --merge-install --cmake-args -DBUILD_TESTING=OFF \
		--no-warn-unused-cli -Wno-dev -Wno-deprecated > .ws/build.log 2>&1 \
		|| { cat .ws/build.log; exit 1; }
	touch $@

clean:
	rm -rf .venv .ws out
