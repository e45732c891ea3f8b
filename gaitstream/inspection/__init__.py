"""Show what each stage of extraction saw, and advise on placing the camera."""
