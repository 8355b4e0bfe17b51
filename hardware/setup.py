"""For colcon. pip builds from the repository's pyproject.toml."""

from setuptools import find_packages, setup

setup(
    name="packhunt_hardware",
    version="0.2.0",
    packages=find_packages(),
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/packhunt_hardware"]),
        ("share/packhunt_hardware", ["package.xml"]),
    ],
)
