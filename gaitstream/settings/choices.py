"""Names that both settings and options take. `--help` reads them without importing pydantic."""

from typing import Literal, get_args

Method = Literal["combined", "golden-ratio", "gabor-elm"]
Classifier = Literal["nn", "lc-pso-elm"]
METHODS: tuple[Method, ...] = get_args(Method)
CLASSIFIERS: tuple[Classifier, ...] = get_args(Classifier)
