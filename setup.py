"""Pass the version, requirements and extras in settings.ini to setuptools."""

from configparser import ConfigParser
from pathlib import Path

from setuptools import find_packages, setup

config = ConfigParser()
config.read(Path(__file__).with_name("settings.ini"), encoding="utf-8")
settings = config["DEFAULT"]


def extra(name: str) -> list[str]:
    """The requirements of one extra, with those of the extras that it includes."""
    lines = config["extras"][name].split()
    return [item for line in lines for item in (extra(line[1:]) if line[0] == "+" else [line])]


setup(
    version=settings["version"],
    python_requires=settings["python_requires"],
    install_requires=settings["requirements"].split(),
    extras_require={name: extra(name) for name in config["extras"] if name not in settings},
    packages=[*find_packages(include=["linclass", "linclass.*"]), "linclass.lessons"],
    package_dir={"linclass": "linclass", "linclass.lessons": "nbs/lessons"},
    package_data={
        "linclass": ["py.typed"],
        "linclass.datasets": ["*.csv"],
        "linclass.lessons": ["*.ipynb"],
    },
)
