"""The xarray front and the scikit-learn estimators."""
