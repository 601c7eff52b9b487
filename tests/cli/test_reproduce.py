def test_an_unknown_experiment_lists_the_known_ones(cli, tmp_path):
    outcome = cli("reproduce", "mountaincar", "--out", tmp_path / "out")
    assert outcome.status == 1
    assert "mountain-car" in outcome.err
    assert not (tmp_path / "out").exists()


def test_a_folder_that_cannot_be_made_fails_before_the_run(cli, tmp_path):
    (tmp_path / "taken").touch()
    outcome = cli("reproduce", "mountain-car", "--out", tmp_path / "taken")
    assert outcome.status == 1
    assert "taken" in outcome.err
