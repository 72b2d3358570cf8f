"""Finding one person in their photos."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..arguments import PhotoSource, load_photo
from ..errors import InputError, NoFaceError
from ..library.format import Library
from ..notices import Notice
from ..options import HeadOptions
from ..shape.clicks import click_pixels, clicked_face
from ..shape.fit import first_pose
from ..vision.face_mesh import Face
from ..vision.lens import FILM_DIAGONAL
from ..vision.photo import Photo
from ..vision.sighting import Sighting
from .photo_set.appearance import Appearance, describe
from .photo_set.mirroring import mirror_sighting, mirrored_among
from .photo_set.resemblance import load_person_statistics, margins, one_sitting
from .photo_set.same_person import check_same_person, weak_check_notices
from .photo_set.selection import MOST_FUSED, Merit, merit_of, select
from .photo_set.subject import Subject, find_subject

DEFAULTS = HeadOptions()
AS_FRONTAL = 0.03  # in the cosine of the turn
MOST_PHOTOS = 1000  # every pair is compared, which beyond this would cost more than reading them


@dataclass(frozen=True, eq=False)
class _Candidate:
    """What is remembered of a usable photo while the others are read."""

    number: int  # among the photos as they were given
    name: str
    face: Face
    crowd: str | None
    merit: Merit
    appearance: Appearance | None  # None where it is not to be compared
    sighting: Sighting | None  # with the pixels, so only where the photos are few


def gather_sightings(
    photos: Sequence[PhotoSource], library: Library, options: HeadOptions = DEFAULTS
) -> tuple[list[Sighting], tuple[Notice, ...]]:
    """The sightings that a head is made from, and what the user should know about them.

    The most frontal is first. Photos that cannot be used are left out, of many the best few are
    taken, and a mirrored one is turned back. Photos of different people are refused.
    """
    if not photos:
        raise InputError("no photo was given")
    if len(photos) > MOST_PHOTOS:
        raise InputError(
            f"{len(photos)} photos are too many for one head; give up to {MOST_PHOTOS}"
        )
    if len(photos) == 1:
        subject = _subject(photos, 0, library, options)
        return [subject.sighting], (Notice(subject.crowd),) if subject.crowd else ()
    candidates, notices = _survey(photos, library, options)
    _check_one_person(candidates)
    merits = [one.merit for one in candidates]
    chosen = [candidates[n] for n in select(merits, _first_is_pointed_out(options))]
    if len(chosen) < len(candidates):
        notices.append(_choice_notice(chosen, len(candidates)))
    notices += [Notice(one.crowd) for one in chosen if one.crowd]
    notices += _weakly_checked(chosen)
    sightings = [
        one.sighting or Sighting(_load(photos[one.number], options), one.face) for one in chosen
    ]
    sightings = _main_first(sightings, library, options)
    # Clicks are places in the first photo as it is, so that one is never turned.
    for odd in mirrored_among(sightings, load_person_statistics().usual, bool(options.clicks)):
        sightings[odd] = mirror_sighting(sightings[odd])
        name = sightings[odd].photo.name
        notices.append(Notice(f"{name}: mirrored against the other photos; it was turned back"))
    return sightings, tuple(notices)


def find_sightings(
    photos: Sequence[Photo], library: Library, options: HeadOptions = DEFAULTS
) -> list[Sighting]:
    """The person in every photo, the most frontal first, with no photo left out or compared."""
    subjects = [_subject(photos, number, library, options) for number in range(len(photos))]
    return _main_first([one.sighting for one in subjects], library, options)


def check_photos_agree(photos: Sequence[PhotoSource], library: Library) -> None:
    """Refuse photos of different people. Those that cannot be used are not compared."""
    try:
        candidates, _ = _survey(photos, library, DEFAULTS)
    except InputError:
        return
    _check_one_person(candidates)


def _survey(
    photos: Sequence[PhotoSource], library: Library, options: HeadOptions
) -> tuple[list[_Candidate], list[Notice]]:
    """Read the photos one at a time. Also gives a notice for each that cannot be used."""
    candidates, faults, all_faceless = [], [], True
    for number in range(len(photos)):
        try:
            candidates.append(_candidate(photos, number, library, options))
        except InputError as error:
            if number == 0 and _first_is_pointed_out(options):
                raise
            # Only the text is kept, as the error's traceback holds on to the photo.
            faults.append(str(error))
            all_faceless &= isinstance(error, NoFaceError)
    if not candidates:
        kind = NoFaceError if all_faceless else InputError
        raise kind(f"none of the {len(photos)} photos can be used: {'; '.join(faults)}")
    return candidates, [Notice(f"{fault}; the photo was left out", failed=True) for fault in faults]


def _candidate(
    photos: Sequence[PhotoSource], number: int, library: Library, options: HeadOptions
) -> _Candidate:
    # With other photos to go on, it is better to leave a couple's out than to guess who is meant.
    subject = _subject(photos, number, library, replace(options, unattended=True))
    sighting = subject.sighting
    merit = merit_of(sighting, first_pose(library, sighting))
    # Five clicks place a face too roughly for it to be compared.
    is_clicked = number == 0 and options.clicks and sighting.face.guessed
    is_compared = not (options.same_person or is_clicked)
    appearance = describe(sighting, load_person_statistics().usual) if is_compared else None
    name, kept = sighting.photo.name, sighting if len(photos) <= MOST_FUSED else None
    return _Candidate(number, name, sighting.face, subject.crowd, merit, appearance, kept)


def _compared(candidates: Sequence[_Candidate]) -> tuple[list[str], list[Appearance]]:
    names = [one.name for one in candidates if one.appearance]
    return names, [one.appearance for one in candidates if one.appearance]


def _check_one_person(candidates: Sequence[_Candidate]) -> None:
    names, appearances = _compared(candidates)
    if len(names) > 1:
        check_same_person(names, margins(appearances, load_person_statistics()))


def _weakly_checked(chosen: Sequence[_Candidate]) -> list[Notice]:
    names, appearances = _compared(chosen)
    return weak_check_notices(names, one_sitting(appearances)) if len(names) > 1 else []


def _choice_notice(chosen: Sequence[_Candidate], usable: int) -> Notice:
    first, *others = (one.name for one in chosen)
    company = f"fused with {', '.join(others)}" if others else "used alone"
    return Notice(f"{first}: {company}; the rest of the {usable} photos would add little")


def _subject(
    photos: Sequence[PhotoSource], number: int, library: Library, options: HeadOptions
) -> Subject:
    """The options' clicks and face are of the first photo."""
    photo, is_first = _load(photos[number], options), number == 0
    if is_first and options.clicks:
        face = clicked_face(library, photo, click_pixels(photo, options.clicks))
        return Subject(Sighting(photo, face))
    wanted = options.face if is_first else None
    subject = find_subject(photo, wanted, options.unattended)
    if is_first and subject.crowd:
        return replace(subject, crowd=f"{subject.crowd}, and --face N takes another")
    return subject


def _load(source: PhotoSource, options: HeadOptions) -> Photo:
    photo = load_photo(source)
    if options.focal is None:
        return photo
    diagonal = math.hypot(*photo.pixels.shape[:2])
    return replace(photo, focal=options.focal * diagonal / FILM_DIAGONAL)


def _first_is_pointed_out(options: HeadOptions) -> bool:
    """Whether the user showed in the first photo who is meant, so that it cannot be left out."""
    return bool(options.clicks) or options.face not in (None, 1)


def _main_first(
    sightings: list[Sighting], library: Library, options: HeadOptions
) -> list[Sighting]:
    if options.clicks:
        return sightings
    # Photos that are about as frontal keep their order, so that the first gives the expression.
    frontal = [first_pose(library, one).towards[2] for one in sightings]
    main = next(n for n, value in enumerate(frontal) if value > max(frontal) - AS_FRONTAL)
    others = sightings[:main] + sightings[main + 1 :]
    return [sightings[main], *sorted(others, key=lambda one: one.face.is_turned)]
