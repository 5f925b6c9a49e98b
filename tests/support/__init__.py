"""What tests share, in a folder for each thing that it supports.

Every module outside live/ is loaded as a pytest plugin, so its fixtures are global.
"""

from pathlib import Path

REPO = Path(__file__).resolve().parents[2]
