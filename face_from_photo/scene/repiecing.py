"""Giving a refitted head its new hair, glasses and headwear, without losing what the artist did."""

from typing import Any

import bpy
from mathutils import Matrix

from ..core.head import HAIR_KEY, Head, Mesh
from ..core.options import PIECES
from .applied import frame_of
from .edits import is_edited
from .images import image_packer
from .materials import images_of
from .mesh import add_attached
from .record import material_of, write_under_headwear, write_unworn
from .stored import ATTACHED, attached_objects, attached_record, read_unworn
from .switches import OFF, class_of, is_worn, objects_of_class

NewImages = dict[bpy.types.Image, bpy.types.Image]  # by the one that each is to replace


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

    Gives the hidden copies of those that were edited, and the images to put in.
    """
    assert head.source is not None
    if read_unworn(owner.data) is None:
        _retire_painted_hair(owner)
    before = [one for one in attached_objects(owner) if class_of(one) in PIECES]
    if not is_worn(owner, "headwear"):  # none was asked for, and the hidden one stays as it is
        before = [one for one in before if one not in _doffed(owner)]
    edited = [one for one in before if is_edited(one)]
    kept = [_hidden_copy(one) for one in edited]
    images: NewImages = {}
    for mesh in head.meshes[1:]:
        olds = [one for one in before if attached_record(one.data)["name"] == mesh.name]
        if not olds:
            _add(owner, head, mesh).matrix_basis = _matrix_of(owner.data)
        theirs = _materials_by_part(olds)
        # Each whole duplicate gets a new mesh. What was separated becomes one object again.
        for child in (*olds[:1], *(one for one in olds[1:] if one not in edited)):
            own = theirs | _materials_by_part([child])
            images |= _replace_mesh(child, _add(owner, head, mesh), own)
            before.remove(child)
    for child in before:  # it was separated, or the photos no longer seem to show it
        data = child.data
        bpy.data.objects.remove(child)
        _remove_unused(data)
    write_unworn(owner.data, head.source.unworn)
    write_under_headwear(owner.data, head)
    return kept, images


def _add(owner: bpy.types.Object, head: Head, mesh: Mesh) -> bpy.types.Object:
    return add_attached(owner.users_collection[0], owner, head, mesh, image_packer())


def _materials_by_part(pieces: list[bpy.types.Object]) -> dict[str, bpy.types.Material]:
    parts = ((one.data, part) for one in pieces for part in attached_record(one.data)["parts"])
    return {p["name"]: made for mesh, p in parts if (made := material_of(mesh, p["group"]))}


def _replace_mesh(
    child: bpy.types.Object, draft: bpy.types.Object, theirs: dict[str, bpy.types.Material]
) -> NewImages:
    old, new = child.data, draft.data
    images: NewImages = {}
    bpy.data.objects.remove(draft)
    new.transform(_matrix_of(old), shape_keys=True)
    shared = old.users > 1
    for slot, part in enumerate(attached_record(new)["parts"]):
        fresh, own = new.materials[slot], theirs.get(part["name"])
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
