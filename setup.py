"""`pip install .` gives the `irst` command and the Python API. colcon uses CMakeLists.txt."""

from pathlib import Path

from setuptools import find_packages, setup

setup(
    name="irst_ros",
    version="0.1.0",
    description="Finds and tracks targets a few pixels wide in thermal video from a moving camera.",
    long_description=Path(__file__).with_name("README.md").read_text("utf-8"),
    long_description_content_type="text/markdown",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=["irst_ros*"]),
    package_data={
        "irst_ros": ["py.typed"],
        "irst_ros.detection": ["bundled/*"],
        "irst_ros.appearance": ["bundled/*"],
        "irst_ros.tracking": ["bundled/*"],
        "irst_ros.evaluation": ["*.jinja"],
        "irst_ros.experiments": ["*.yaml"],
        "irst_ros.training": ["recipes/*.yaml"],
        "irst_ros.io.bags": ["definitions/*/msg/*.msg"],
    },
    install_requires=[
        "av>=15",
        "imagecodecs>=2023.9.18",
        "jinja2>=3",
        "joblib>=1.3",
        "matplotlib>=3.5",
        "mcap>=1.1",
        "numpy>=1.21,<3",
        "onnx>=1.12",
        "onnxruntime>=1.12",
        "opencv-python-headless>=4.5,<6",
        "openvino>=2025; platform_machine == 'x86_64' or platform_machine == 'AMD64'",
        "pillow>=9",
        "pydantic>=2.5,<3",
        "pymap3d>=3",
        "pyyaml>=5.4",
        "rich>=12",
        "rosbags>=0.11,<0.12",
        "safetensors>=0.4",
        "scipy>=1.8",
        "tifffile>=2023.9.18",
        "torch>=2.5,<3",
        "typer>=0.12",
        "zstandard>=0.19",
    ],
    extras_require={
        "identity": ["trackeval>=1.3"],
        "ray": ["ray>=2.9"],
        "vgg": ["timm>=1"],
        "dev": ["hypothesis", "mypy", "pytest", "ruff", "types-PyYAML"],
    },
    entry_points={"console_scripts": ["irst = irst_ros.__main__:main"]},
)
