"""Everything that needs no Blender: photo -> landmarks -> shape -> texture -> head -> views.

Frames and units, for the whole package:

- The head frame is in metres: +X to the person's left, +Y up, +Z out of the face.
- The camera frame is OpenCV's: +X right, +Y down, +Z into the picture.
- Pixel coordinates are continuous, from the picture's top left corner, so that the centre of the
  first pixel is (0.5, 0.5). Pictures are (height, width, 3) sRGB, top row first.
- UVs are Blender's: (0, 0) is the bottom left corner of the texture.
"""
