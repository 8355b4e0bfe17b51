"""For colcon. pip builds from the repository's pyproject.toml."""

from setuptools import find_packages, setup

setup(
    name="bsac_pkg",
    version="0.2.0",
    packages=find_packages(),
    package_data={"bsac_pkg": ["networks/*", "policies/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/bsac_pkg"]),
        ("share/bsac_pkg", ["package.xml"]),
    ],
)
