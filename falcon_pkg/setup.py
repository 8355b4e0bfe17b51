"""For colcon. pip builds from the repository's pyproject.toml."""

from setuptools import find_packages, setup

setup(
    name="falcon_pkg",
    version="0.2.0",
    packages=find_packages(),
    package_data={"falcon_pkg": ["teams/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/falcon_pkg"]),
        ("share/falcon_pkg", ["package.xml"]),
    ],
)
