"""Whether a head has hair enough for a part of its own."""

from collections.abc import Sequence

from ...colour import LUMINANCE
from ...shape.shape import Shape
from ...vision.labels import Label
from ...vision.masks import grown
from ...vision.sighting import Sighting
from . import chart
from .body import Body
from .tones import colour_of
from .views import PIXEL, View, view_of

# Lengths are metres.
LEAST_HAIR = 4e-4  # square metres of it; less is a stray blob of the parser's
RIM = 0.006  # the parser may take so much of a bald head's shaded outline for hair
NEAR_HEAD = 0.02
BARE_SCALP = 0.12  # the share of the scalp that a photo has to show, to prove a head bald
WELL_ON_SCALP = 0.01  # inside the usual hairline, beyond most foreheads
# Hair is stubble if it stands off the skull by less than this and the skin shows through it: it
# then has at least these shares of the skin's brightness and of its warmth. Black hair with a sheen
# is as bright as dark skin, but not as warm.
STUBBLE, SKIN_BRIGHTNESS, SKIN_WARMTH = 0.004, 0.55, 0.4
DARKER, NO_SHEEN = 0.25, 100  # the quantile of it that is judged, and a code too light for sheen
GREY_STUBBLE = 0.002  # in a black-and-white photo, where grey hair looks like skin
LEAST_OUTLINE = 0.08  # along which that has to be seen


def is_shaved(shape: Shape, sightings: Sequence[Sighting]) -> bool:
    """Whether what the photos show as hair is stubble, which the skin's texture keeps."""
    return is_stubble(view_of(shape, 0, sightings[0]))


def is_stubble(view: View) -> bool:
    hair = view.hair > 0.5
    outline = grown(view.head, 1) & ~view.head & grown(hair, 2) & grown(view.known > 0.5, -2)
    length, beyond = outline.sum() * PIXEL, (hair & ~view.head).sum() * PIXEL**2
    thickest = STUBBLE if view.sighting.regions.coloured else GREY_STUBBLE
    if length < LEAST_OUTLINE or beyond / length > thickest:
        return False
    stubble, skin = (
        colour_of(view.sighting, Label.HAIR, DARKER),
        colour_of(view.sighting, Label.SKIN),
    )
    if stubble is None or skin is None:
        return False
    is_bright = stubble @ LUMINANCE > SKIN_BRIGHTNESS * (skin @ LUMINANCE)
    is_warm = stubble[0] - stubble[2] + 1 > SKIN_WARMTH * (skin[0] - skin[2])
    return bool(is_bright and (is_warm or stubble @ LUMINANCE > NO_SHEEN))


def shows_hair(view: View) -> bool:
    on_head = (view.hair > 0.5) & grown(view.head, NEAR_HEAD / PIXEL)
    solid = grown(on_head, -RIM / 2 / PIXEL)
    return bool(on_head.sum() * PIXEL**2 > LEAST_HAIR and solid.sum() * PIXEL**2 > LEAST_HAIR / 8)


def shows_scalp(view: View, body: Body) -> bool:
    """Whether there is bare skin where most people have hair."""
    places, shows = view.project(chart.points_of(body.skin)[body.in_hairline > WELL_ON_SCALP])
    return bool(chart.read(view.flesh, places) @ shows > BARE_SCALP * shows.sum())
