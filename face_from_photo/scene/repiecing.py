"""Giving a refitted head its new hair, glasses and headwear, without losing what the artist did."""

from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ..core.head import HAIR_KEY, Head, Mesh
from ..core.options import PIECES
from .applied import frame_of, shape_points
from .arrays import read_array, read_vectors
from .images import image_packer
from .materials import images_of
from .mesh import add_attached
from .record import ORIGINS, counts_of, write_under_headwear, write_unworn
from .stored import ATTACHED, attached_objects, attached_record, read_unworn
from .switches import OFF, class_of, is_worn, objects_of_class

NewImages = dict[bpy.types.Image, bpy.types.Image]  # by the one that each is to replace
SCULPTED = 1e-5  # metres from where the fit has a vertex


def piece_options(owner: bpy.types.Object) -> dict[str, Any]:
    """The head's options under which no piece comes back that was left off or deleted."""
    unworn = read_unworn(owner.data)
    wanted = {*map(class_of, attached_objects(owner)), *(PIECES if unworn is None else unworn)}
    if _doffed(owner) and not is_worn(owner, "headwear"):  # so that the hair grows in full
        wanted.remove("headwear")
    worn = {name: "keep" if name in wanted else "none" for name in ("glasses", "headwear")}
    return {"hair": float("hair" in wanted), **worn}


def _doffed(owner: bpy.types.Object) -> list[bpy.types.Object]:
    return [one for one in objects_of_class(owner, "headwear") if OFF in one]


def replace_pieces(owner: bpy.types.Object, head: Head) -> tuple[list[bpy.types.Object], NewImages]:
    """Put on the pieces of `head`. A child that stays keeps its materials and modifiers.

    Gives the hidden copies of those that were sculpted, and the images to put in.
    """
    assert head.source is not None
    if read_unworn(owner.data) is None:
        _retire_painted_hair(owner)
    before = [one for one in attached_objects(owner) if class_of(one) in PIECES]
    if not is_worn(owner, "headwear"):  # none was asked for, and the hidden one stays as it is
        before = [one for one in before if one not in _doffed(owner)]
    kept = [_hidden_copy(one) for one in before if _is_sculpted(one.data)]
    children = {attached_record(one.data)["name"]: one for one in before}
    images: NewImages = {}
    for mesh in head.meshes[1:]:
        if child := children.pop(mesh.name, None):
            images |= _replace_mesh(child, owner, head, mesh)
        else:
            _add(owner, head, mesh).matrix_basis = _matrix_of(owner.data)
    for child in children.values():  # the photos no longer seem to show it
        data = child.data
        bpy.data.objects.remove(child)
        _remove_unused(data)
    write_unworn(owner.data, head.source.unworn)
    write_under_headwear(owner.data, head)
    return kept, images


def _add(owner: bpy.types.Object, head: Head, mesh: Mesh) -> bpy.types.Object:
    return add_attached(owner.users_collection[0], owner, head, mesh, image_packer())


def _replace_mesh(
    child: bpy.types.Object, owner: bpy.types.Object, head: Head, mesh: Mesh
) -> NewImages:
    draft = _add(owner, head, mesh)
    old, new = child.data, draft.data
    images: NewImages = {}
    bpy.data.objects.remove(draft)
    new.transform(_matrix_of(old), shape_keys=True)
    names = (part["name"] for part in attached_record(old)["parts"])
    theirs = dict(zip(names, old.materials, strict=False))
    shared = old.users > 1
    for slot, part in enumerate(head.parts_of(mesh)):
        fresh, own = new.materials[slot], theirs.get(part.name)
        if own and images_of(own).keys() == images_of(fresh).keys():
            # A duplicate of the head, or a hidden copy, keeps its own texture.
            new.materials[slot] = own.copy() if shared or own.users > 1 else own
            images |= {one: images_of(fresh)[kind] for kind, one in images_of(own).items()}
            bpy.data.materials.remove(fresh)
        elif own:
            own.use_fake_user = True
    child.data, name = new, old.name
    _remove_unused(old)
    new.name = name
    return images


def _matrix_of(mesh: bpy.types.Mesh) -> Matrix:
    return Matrix(frame_of(mesh).matrix.tolist())


def _is_sculpted(mesh: bpy.types.Mesh) -> bool:
    if counts_of(mesh) != attached_record(mesh)["counts"]:
        return True
    shown = frame_of(mesh).to_head(read_array(shape_points(mesh), "co", np.float32, 3))
    return bool(abs(shown - read_vectors(mesh, ORIGINS)).max() > SCULPTED)


def _hidden_copy(child: bpy.types.Object) -> bpy.types.Object:
    """It is no longer a part of the head."""
    copy = child.copy()
    copy.data, copy.name = child.data.copy(), f"{child.name} Before"
    del copy.data[ATTACHED]
    copy.hide_viewport = copy.hide_render = True
    child.users_collection[0].objects.link(copy)
    return copy


def _remove_unused(mesh: bpy.types.Mesh) -> None:
    if mesh.users == 0:
        bpy.data.meshes.remove(mesh)


def _retire_painted_hair(owner: bpy.types.Object) -> None:
    """Before format 3, the hair's key blew up the scalp. It stays, at 0, under another name."""
    keys = owner.data.shape_keys
    if old := keys and keys.key_blocks.get(HAIR_KEY):
        value, old.value, old.name = old.value, 0, f"{HAIR_KEY} Before"
        owner.shape_key_add(name=HAIR_KEY, from_mix=False).value = value
