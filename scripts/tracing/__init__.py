"""Teaching the two small networks that trace lips and lids, from MediaPipe's Face Landmarker."""
