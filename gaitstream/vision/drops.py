"""Why a frame of something that moved entered no gait cycle."""

from enum import StrEnum


class Drop(StrEnum):
    BLANK = "blank"
    DISTURBED = "whole picture changed"
    CROWD = "too many in view"
    OUTSIDE = "outside the zone"
    TOO_SMALL = "too small"
    AT_SIDE = "cut off at the side"
    HEAD_CUT = "head cut off"
    FEET_CUT = "feet cut off"
    MERGED = "merged with another"
    SHAPE = "not shaped like one person"
    STANDING = "standing or turning"
    NOT_WALKING = "not walking"
    TOO_FAST = "faster than a walk"
    SHORT = "under one cycle"
