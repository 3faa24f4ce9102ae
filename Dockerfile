# docker build --build-arg DISTRO=jazzy -t irst_ros .
ARG DISTRO=jazzy
FROM ros:${DISTRO}-ros-base
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
WORKDIR /ws

COPY package.xml setup.py src/irst_ros/
COPY tools/robot_requirements.py src/irst_ros/tools/
RUN apt-get update \
    && rosdep update --rosdistro "$ROS_DISTRO" \
    && rosdep install --from-paths src --ignore-src -y \
    && rm -rf /var/lib/apt/lists/*
# --build-arg WITH=torch for CUDA or training, or WITH=tests for colcon test.
ARG WITH=
ENV VIRTUAL_ENV=/opt/irst PATH=/opt/irst/bin:$PATH
RUN /usr/bin/python3 -m venv --system-site-packages "$VIRTUAL_ENV" \
    && python src/irst_ros/tools/robot_requirements.py ${WITH:+"--$WITH"} > requirements.txt \
    && pip install --no-cache-dir -r requirements.txt

COPY . src/irst_ros
# hadolint ignore=SC1090,SC1091,SC3046
RUN source "/opt/ros/$ROS_DISTRO/setup.bash" \
    && colcon build \
    && chmod -R a+rwX /ws \
    && sed -i '/^exec /i source /ws/install/setup.bash' /ros_entrypoint.sh
# Fast DDS's shared memory does not cross users, so root would hear nothing from the host's camera.
# Any --user works: the home is writable, and USER spares torch a look at /etc/passwd.
ENV HOME=/tmp USER=irst
USER 1000:1000
CMD ["ros2", "launch", "irst_ros", "irst.launch.py"]
