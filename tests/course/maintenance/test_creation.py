import os
import subprocess

import pytest

from tests.commands import COMMAND


@pytest.mark.parametrize(
    ("machine", "zone"), [("America/Manaus", "America/Manaus"), ("UTC", "America/Sao_Paulo")]
)
def test_init_takes_the_machines_time_zone_and_says_which(tmp_path, machine, zone):
    command = [*COMMAND, "init", tmp_path / "c", "--lang", "pt-BR"]
    said = subprocess.check_output(command, env=os.environ | {"TZ": machine}, text=True)
    assert f"Its times are in {zone}" in said
    assert f'timezone = "{zone}"' in (tmp_path / "c/course.toml").read_text(encoding="utf-8")
