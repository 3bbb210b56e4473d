"""What a user sees in the terminal."""

import pytest
from click.testing import CliRunner

from soilnet.cli.main import COMMANDS, main
from soilnet.cli.terminal import terminal
from soilnet.core.options import RunOptions
from soilnet.outputs.folder import result_folder
from soilnet.rasters.run import SHARDS


def test_help_says_in_a_whole_sentence_what_each_command_does():
    lines = CliRunner().invoke(main, ["--help"], terminal_width=78).stdout.split("Commands:\n")[1].splitlines()
    assert [line.split()[0] for line in lines] == list(COMMANDS)
    assert not [line for line in lines if line.endswith("...")]


def test_a_step_that_comes_again_gets_a_bar_of_its_own(capsys):
    with terminal() as journal:
        for stage, done in [("Writing", 0), ("Writing", 4), ("Training", 4), ("Writing", 0), ("Writing", 1)]:
            journal.progress(stage, done, 4)
    bars = [line.split() for line in capsys.readouterr().err.splitlines()]
    assert [(bar[0], bar[-2]) for bar in bars] == [("Writing", "100%"), ("Training", "100%"), ("Writing", "25%")]


@pytest.mark.parametrize("tiles", [0, 1])
def test_an_interrupted_run_says_where_it_keeps_tiles_only_if_it_does(tmp_path, capsys, tiles):
    with pytest.raises(KeyboardInterrupt), terminal(), result_folder(tmp_path / "out", RunOptions(), [], "f") as folder:
        if tiles:
            (folder / SHARDS / "0.shard").touch()
        raise KeyboardInterrupt
    told, left = capsys.readouterr().err, list(tmp_path.iterdir())
    assert len(left) == tiles == told.count("--resume")
    assert all(path.name in told for path in left)
