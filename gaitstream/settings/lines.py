"""A named line in a camera's picture, with an inside."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, field_serializer, model_validator

from gaitstream.settings.section import Section


def _in_picture(point: tuple[float, float]) -> tuple[float, float]:
    if not all(0 <= share <= 1 for share in point):
        raise ValueError("should be [x, y] in shares of the picture from 0 to 1, not in pixels")
    return point


Point = Annotated[tuple[float, float], AfterValidator(_in_picture)]


class Line(Section):
    """Points are (x, y), in shares of the upright picture's width and height.

    >>> down = {"from": [0.5, 0], "to": [0.5, 1]}
    >>> [Line(**down, inside=side).inside_is_right for side in ("right", [0.1, 0.5], [0.9, 0.5])]
    [True, True, False]
    """

    model_config = ConfigDict(serialize_by_alias=True)

    start: Point = Field(alias="from")
    to: Point
    inside: Point | Literal["left", "right"]
    """Any point on the inner side. Or that side, for someone who goes from `from` to `to`."""
    presence: bool = True
    """Crossing it means coming home or leaving."""

    @model_validator(mode="before")
    @classmethod
    def _inside_is_a_point_or_a_side(cls, given: object) -> object:
        """Say it in one sentence, where pydantic would complain of each form by itself."""
        inside = given.get("inside", "left") if isinstance(given, dict) else "left"
        if not isinstance(inside, list | tuple) and inside not in ("left", "right"):
            raise ValueError("inside should be a point [x, y] on that side, or left or right")
        return given

    @model_validator(mode="after")
    def _has_two_sides(self) -> Self:
        if self.start == self.to:
            raise ValueError("from and to are the same point")
        if not isinstance(self.inside, str) and abs(self._turn(self.inside)) < 1e-9:
            raise ValueError("inside lies on the line. Give a point well to one side of it")
        return self

    @field_serializer("inside")
    def _as_a_side(self, _: object) -> str:
        return "right" if self.inside_is_right else "left"

    @property
    def inside_is_right(self) -> bool:
        inside = self.inside
        return inside == "right" if isinstance(inside, str) else self._turn(inside) > 0

    def _turn(self, point: tuple[float, float]) -> float:
        """Positive to the right of the line, since y runs down the picture."""
        (x0, y0), (x1, y1) = self.start, self.to
        return (x1 - x0) * (point[1] - y0) - (y1 - y0) * (point[0] - x0)
