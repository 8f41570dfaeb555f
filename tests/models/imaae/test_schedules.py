import pytest

from cellgauge.models.imaae.schedules import Schedule, published, short


@pytest.mark.parametrize("members", [1, 1024, 2048, 2049, 14_865, 100_000])
def test_the_published_schedule_updates_the_autoencoder_on_every_second_batch_of_100_epochs(members):
    updates = len(range(0, members, 1024)[::2])
    assert published(members) == Schedule(steps=100 * updates, cells_a_step=1024, rate=2e-4)


def test_the_short_schedule_grows_with_the_data_but_more_slowly():
    assert short(3000).steps < short(30_000).steps < 10 * short(3000).steps
