"""The page of script that soilnet replaces: cross-validate, fit and map a 500-tree forest on all cores.

python forest_script.py COVARIATES SAMPLES COLUMN OUTPUT [CATEGORICAL_LAYER ...]
"""

import sys
from pathlib import Path

import geopandas
import numpy as np
import rasterio
from rasterio.enums import Resampling
from rasterio.vrt import WarpedVRT
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import KFold, cross_val_predict

covariates, samples, column, output, *categorical = sys.argv[1:]
files = {path.stem: rasterio.open(path) for path in sorted(Path(covariates).glob("*.tif"))}
finest = min(files.values(), key=lambda file: file.res)
grid = {"crs": finest.crs, "transform": finest.transform, "width": finest.width, "height": finest.height}
layers = []
for name, file in files.items():
    resampling = Resampling.nearest if name in categorical else Resampling.bilinear
    layers.append(WarpedVRT(file, **grid, resampling=resampling, dtype="float32", nodata=np.nan).read(1))
stack = np.stack(layers, axis=-1)
mappable = ~np.isnan(stack).any(axis=-1)

points = geopandas.read_file(samples).dropna(subset=column).to_crs(finest.crs)
rows, columns = rasterio.transform.rowcol(finest.transform, points.geometry.x, points.geometry.y)
used = (rows >= 0) & (rows < finest.height) & (columns >= 0) & (columns < finest.width)
used[used] = mappable[rows[used], columns[used]]
patterns, labels = stack[rows[used], columns[used]], points[column].to_numpy(str)[used]

forest = RandomForestClassifier(500, n_jobs=-1, random_state=0)
print(np.mean(cross_val_predict(forest, patterns, labels, cv=KFold(5, shuffle=True, random_state=0)) == labels))
shares = forest.fit(patterns, labels).predict_proba(stack[mappable])
bands = np.full((shares.shape[1] + 1, *mappable.shape), 255, np.uint8)
bands[:, mappable] = np.vstack([shares.argmax(axis=1), np.rint(100 * shares.T)])
with rasterio.open(
    output, "w", "GTiff", **grid, count=len(bands), dtype="uint8", nodata=255, compress="deflate"
) as out:
    out.write(bands)
