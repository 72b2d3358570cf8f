"""The names of Apple's 52 ARKit blend shapes. Left and right are the person's own."""

_SINGLE = """
    browInnerUp cheekPuff jawForward jawOpen mouthClose mouthFunnel mouthPucker mouthRollLower
    mouthRollUpper mouthShrugLower mouthShrugUpper tongueOut
"""
_PAIRED = """
    browDown browOuterUp cheekSquint eyeBlink eyeLookDown eyeLookIn eyeLookOut eyeLookUp
    eyeSquint eyeWide jaw mouth mouthDimple mouthFrown mouthLowerDown mouthPress mouthSmile
    mouthStretch mouthUpperUp noseSneer
"""

SIDES = ("Right", "Left")  # in the order of X
ARKIT = tuple(sorted(_SINGLE.split() + [name + side for name in _PAIRED.split() for side in SIDES]))
