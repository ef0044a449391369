"""Finds the sensors with the highest mean readings, on a Dask cluster, with a progress bar.

Needs `pip install "swath[dask]"`. Give a scheduler's address to use other machines than this one.
"""

import sys

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster, progress

import swath as sw
import swath.dask as swd


@sw.struct
class Mean:
    total: np.float64
    count: np.int64


def main() -> None:
    cluster = (
        sys.argv[1] if sys.argv[1:] else LocalCluster(n_workers=2, dashboard_address="127.0.0.1:0")
    )
    with Client(cluster) as client:
        random = da.random.default_rng(0)
        sensors = random.integers(1000, size=16_000_000, chunks=1_000_000)
        readings = random.normal(size=sensors.shape, chunks=sensors.chunks) + sensors

        ones = swd.transform(lambda reading: Mean(reading, 1), readings)
        ids, means = swd.group_by(sensors, ones, sw.add, chunks=1)
        _, places = swd.top_k(means, 3, key=lambda mean: mean.total / mean.count)

        results = client.compute([ids, places, swd.reduce(means["count"], sw.add)])
        progress(results)
        ids, places, count = client.gather(results)
    print(f"\n{count} readings; the hottest sensors are {ids[places].tolist()}")


if __name__ == "__main__":
    main()
