"""The methods of Liang et al. 2016 and Guo et al. 2020, as scikit-learn estimators."""
