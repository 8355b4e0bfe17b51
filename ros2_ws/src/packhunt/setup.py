"""For colcon. pip builds from the repository's pyproject.toml."""

from pathlib import Path

from setuptools import find_packages, setup

setup(
    name="packhunt",
    version="0.2.0",
    packages=find_packages(),
    package_data={
        "packhunt": [
            "scenarios/*.yaml",
            "scenarios/maps/*",
            "studies/*",
            "hunt/teams/*",
            "urdf/*",
            "bags/page/*",
            "ros/graph/*.xml",
            "view/*.rviz",
            "view/page/*",
        ]
    },
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/packhunt"]),
        ("share/packhunt", ["package.xml"]),
        ("share/packhunt/launch", sorted(map(str, Path("launch").glob("*.launch.py")))),
    ],
    entry_points={"console_scripts": ["packhunt = packhunt.cli:main"]},
)
